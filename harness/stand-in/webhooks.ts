import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';

import { deliver } from './deliver';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';

export function signedHeaders(
	secrets: string[],
	body: string,
	time = new Date(),
	id = newId('evt'),
) {
	return {
		'webhook-id': id,
		'webhook-timestamp': String(Math.floor(time.getTime() / 1000)),
		'webhook-signature': secrets.map((key) => new Webhook(key).sign(id, time, body)).join(' '),
	};
}

export class EventHub {
	/** Standard Webhooks allows 24 to 64. */
	secretBytes = 32;

	private readonly sent: Array<{
		id: string;
		webhookId: string;
		eventId: string;
		send(): Promise<unknown>;
	}> = [];

	constructor(
		private readonly state: State,
		private readonly vetUrl: (url: string) => void,
	) {}

	/** Resolves to the status of each delivery, or 0 where there was no reply. The same `id` makes a repeat. */
	async emit(type: string, data: Json, id = newId('evt')): Promise<number[]> {
		const body = JSON.stringify({ id, object: 'event', type, data, ...timestamps() });
		const deliveries = Object.values(this.state.webhooks)
			.filter(({ webhook }) => webhook.enabled && webhook.events.includes(type))
			.map((stored) => {
				const send = () =>
					deliver(stored.webhook.url, body, signedHeaders(stored.secrets, body, new Date(), id));
				this.sent.push({ id: newId('whd'), webhookId: stored.webhook.id, eventId: id, send });
				return send();
			});
		const results = await Promise.allSettled(deliveries);
		return results.map((result) => (result.status === 'fulfilled' ? result.value.status : 0));
	}

	create(body: Json, subaccountId: string | null = null): Json {
		this.vetUrl(body.url);
		this.vetName(body.name);
		const defaults = { object: 'webhook', name: null, enabled: true, subaccountId };
		const webhook = { id: newId('wh'), ...defaults, ...body, ...timestamps() };
		const secret = this.newSecret();
		this.state.webhooks[webhook.id] = { webhook, secrets: [secret] };
		return { ...webhook, secret };
	}

	/** The subscriptions that deliver to a URL. */
	at(url: string) {
		return Object.values(this.state.webhooks).filter(({ webhook }) => webhook.url === url);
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
				handle: (call) => {
					const { webhook } = record(call);
					if (call.body.name !== webhook.name) this.vetName(call.body.name);
					return { body: Object.assign(webhook, call.body) };
				},
			},
			{
				method: 'post',
				path: `${path}/rotate-secret`,
				handle: (call) => {
					const stored = record(call);
					stored.secrets = [this.newSecret(), stored.secrets[0]];
					return { body: { ...stored.webhook, secret: stored.secrets[0] } };
				},
			},
			{
				method: 'get',
				path: `${path}/deliveries`,
				query: 'page',
				handle: ({ params, query }) =>
					page(
						this.sent.filter(({ webhookId }) => webhookId === params.id),
						query,
					),
			},
			{
				method: 'post',
				path: `${path}/deliveries/:delivery/redeliver`,
				handle: ({ params }) => {
					const { send, ...delivery } = found(
						this.sent.find(({ id }) => id === params.delivery),
						'delivery',
					);
					send().catch(() => {});
					return { body: delivery };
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

	private newSecret(): string {
		return `whsec_${randomBytes(this.secretBytes).toString('base64')}`;
	}

	/** A name can stand for the ID in a path, so it is unique and must not look like an ID. */
	private vetName(name?: string | null): void {
		if (typeof name !== 'string') return;
		if (!/^(?![a-z0-9]+_).{1,80}$/i.test(name)) {
			throw new Refusal(400, 'request.invalid', 'The name is not valid');
		}
		if (Object.values(this.state.webhooks).some(({ webhook }) => webhook.name === name)) {
			throw new Refusal(409, 'resource.name_conflict', 'The name is taken');
		}
	}
}
