import type { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { isDeletion, objectWith, type ApiRequest } from '../../http/request';
import { unlessMissing } from '../../problem';

export type Subscription = {
	id: string;
	url: string;
	name: string | null;
	events: string[];
	enabled: boolean;
};

const ROOT = '/v1/webhooks';

const isSubscription = objectWith<Subscription>('id', 'url');

/** BCTRL's event webhooks for one URL. */
export class Subscriptions {
	constructor(
		private readonly client: Client,
		private readonly url: string,
	) {
		requireDated(client.version, 'triggers');
	}

	async list(): Promise<Subscription[]> {
		const list = { path: ROOT, isEntry: isSubscription };
		return await collect(this.client, list, Infinity, ({ url }) => url === this.url);
	}

	async create(events: string[]): Promise<Subscription & { secret: string }> {
		const request: ApiRequest = { method: 'POST', path: ROOT, body: { url: this.url, events } };
		return await this.client.write(request, objectWith('id', 'secret'));
	}

	async update(id: string, body: Partial<Subscription>): Promise<void> {
		await this.client.write({ method: 'PATCH', path: pathOf(id), body }, isSubscription);
	}

	async rotateSecret(id: string): Promise<string> {
		const request: ApiRequest = { method: 'POST', path: `${pathOf(id)}/rotate-secret` };
		return (await this.client.write(request, objectWith<{ secret: string }>('secret'))).secret;
	}

	async delete(subscriptions: Subscription[]): Promise<void> {
		for (const { id } of subscriptions) {
			await this.client
				.write({ method: 'DELETE', path: pathOf(id) }, isDeletion)
				.catch(unlessMissing);
		}
	}
}

const pathOf = (id: string): string => `${ROOT}/${encodeURIComponent(id)}`;
