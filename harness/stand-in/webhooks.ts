import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';

import { deliver } from './deliver';
import { found, page, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';

const newSecret = () => `whsec_${randomBytes(24).toString('base64')}`;

export function signedHeaders(secrets: string[], body: string, time = new Date()) {
	const id = newId('evt');
	return {
		'webhook-id': id,
		'webhook-timestamp': String(Math.floor(time.getTime() / 1000)),
		'webhook-signature': secrets.map((key) => new Webhook(key).sign(id, time, body)).join(' '),
	};
}

export class EventHub {
	constructor(
		private readonly state: State,
		private readonly vetUrl: (url: string) => void,
	) {}

	/** Resolves to the status of each delivery, or 0 where there was no reply. */
	async emit(type: string, data: Json): Promise<number[]> {
		const body = JSON.stringify({ id: newId('evt'), object: 'event', type, data, ...timestamps() });
		const deliveries = Object.values(this.state.webhooks)
			.filter(({ webhook }) => webhook.enabled && webhook.events.includes(type))
			.map(({ webhook, secrets }) => deliver(webhook.url, body, signedHeaders(secrets, body)));
		const results = await Promise.allSettled(deliveries);
		return results.map((result) => (result.status === 'fulfilled' ? result.value.status : 0));
	}

	create(body: Json, subaccountId: string | null = null): Json {
		this.vetUrl(body.url);
		const defaults = { object: 'webhook', name: null, enabled: true, subaccountId };
		const webhook = { id: newId('wh'), ...defaults, ...body, ...timestamps() };
		const secret = newSecret();
		this.state.webhooks[webhook.id] = { webhook, secrets: [secret] };
		return { ...webhook, secret };
	}

	routes(): Route[] {
		const path = '/v1/webhooks/:id';
		const record = ({ params }: Call) => found(this.state.webhooks[params.id], 'webhook');
		return [
			{
				method: 'get',
				path: '/v1/webhooks',
				query: 'page',
				handle: ({ query, subaccountId }) => {
					const all = Object.values(this.state.webhooks).map(({ webhook }) => webhook);
					return page(
						all.filter((each) => each.subaccountId === subaccountId),
						query,
					);
				},
			},
			{
				method: 'post',
				path: '/v1/webhooks',
				body: 'createWebhook',
				handle: ({ body, subaccountId }) => ({
					status: 201,
					body: this.create(body, subaccountId),
				}),
			},
			{
				method: 'patch',
				path,
				body: 'updateWebhook',
				handle: (call) => ({ body: Object.assign(record(call).webhook, call.body) }),
			},
			{
				method: 'post',
				path: `${path}/rotate-secret`,
				handle: (call) => {
					const stored = record(call);
					stored.secrets = [newSecret(), stored.secrets[0]];
					return { body: { ...stored.webhook, secret: stored.secrets[0] } };
				},
			},
			{
				method: 'delete',
				path,
				handle: (call) => {
					const { id } = record(call).webhook;
					delete this.state.webhooks[id];
					return { body: { id, object: 'webhook', deleted: true } };
				},
			},
		];
	}
}
