import type { IHookFunctions } from 'n8n-workflow';

import { Client } from '../../http/client';
import { sameMembers } from '../../json';
import { ownUrl } from '../endpoint';
import { readEvents } from './events';
import { Subscriptions } from './routes';
import { nameHolding, saveSecret, secretOf } from './signingSecret';

const open = async (context: IHookFunctions): Promise<Subscriptions> =>
	new Subscriptions(await Client.open(context), ownUrl(context));

/** Leaves exactly one working subscription for the node's URL, with the secret it had if that is known. */
export async function subscribe(context: IHookFunctions): Promise<void> {
	const events = readEvents(context);
	const subscriptions = await open(context);
	const found = await subscriptions.list();
	const kept = found.find((each) => secretOf(context, each)) ?? found.at(0);
	await subscriptions.delete(found.filter((each) => each !== kept));

	const { secret, ...subscription } = kept
		? { ...kept, secret: secretOf(context, kept) ?? (await subscriptions.rotateSecret(kept.id)) }
		: await subscriptions.create(events);
	saveSecret(context, subscription.id, secret);
	const name = nameHolding(context, subscription.id, secret);
	const getsEvents = subscription.enabled && sameMembers(subscription.events, events);
	if (!getsEvents || subscription.name !== name) {
		await subscriptions.update(subscription.id, { events, enabled: true, name });
	}
}

/** A published subscription is only disabled, as n8n does not say whether a republish follows. A test's is deleted. */
export async function unsubscribe(context: IHookFunctions): Promise<void> {
	const subscriptions = await open(context);
	const found = await subscriptions.list();
	if (!context.getWorkflow().active) return await subscriptions.delete(found);
	for (const { id } of found.filter(({ enabled }) => enabled)) {
		await subscriptions.update(id, { enabled: false });
	}
}
