import type { IHookFunctions } from 'n8n-workflow';

import { Client } from '../../http/client';
import { isDeletion, objectWith } from '../../http/request';
import { sameMembers } from '../../json';
import { unlessMissing } from '../../problem';
import { ownUrl } from '../endpoint';
import { readEvents } from './events';
import { isSubscription, subscriptionsOf, WEBHOOKS_PATH, type Subscription } from './routes';
import { nameHolding, saveSecret, secretOf } from './signingSecret';

const hasSecret = objectWith<Subscription & { secret: string }>('secret');

const pathOf = ({ id }: Subscription): string => `${WEBHOOKS_PATH}/${encodeURIComponent(id)}`;

/** Leaves exactly one working subscription for the node's URL, with the secret it had if that is known. */
export async function subscribe(context: IHookFunctions): Promise<void> {
	const events = readEvents(context);
	const client = await Client.open(context);
	const found = await subscriptionsOf(context, client);
	const kept = found.find((each) => secretOf(context, each)) ?? found.at(0);
	for (const each of found) if (each !== kept) await remove(client, each);

	const post = (path: string, body?: object) =>
		client.write({ method: 'POST', path, body }, hasSecret);
	const { secret, ...subscription } = kept
		? {
				...kept,
				secret: secretOf(context, kept) ?? (await post(`${pathOf(kept)}/rotate-secret`)).secret,
			}
		: await post(WEBHOOKS_PATH, { url: ownUrl(context), events });
	saveSecret(context, subscription.id, secret);
	const name = nameHolding(context, subscription.id, secret);
	const getsEvents = subscription.enabled && sameMembers(subscription.events, events);
	if (!getsEvents || subscription.name !== name) {
		await update(client, subscription, { events, enabled: true, name });
	}
}

/** A published subscription is only disabled, as n8n does not say whether a republish follows. A test's is deleted. */
export async function unsubscribe(context: IHookFunctions): Promise<void> {
	const client = await Client.open(context);
	for (const each of await subscriptionsOf(context, client)) {
		if (!context.getWorkflow().active) await remove(client, each);
		else if (each.enabled) await update(client, each, { enabled: false });
	}
}

const update = async (client: Client, subscription: Subscription, body: Partial<Subscription>) =>
	client.write({ method: 'PATCH', path: pathOf(subscription), body }, isSubscription);

const remove = async (client: Client, subscription: Subscription) =>
	client.write({ method: 'DELETE', path: pathOf(subscription) }, isDeletion).catch(unlessMissing);
