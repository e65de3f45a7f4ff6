import type { IHookFunctions, IWebhookFunctions } from 'n8n-workflow';

import { Client } from '../http/client';
import { Subscriptions, type Subscription } from './subscriptionRoutes';
import { sameMembers } from '../json';
import { ownUrl } from './endpoint';
import { readEvents } from './events';

/** BCTRL shows a secret only when it makes one, so it is kept with the ID that it belongs to. */
interface Memory {
	subscriptionId?: string;
	secret?: string;
}

export const memoryOf = (context: IHookFunctions | IWebhookFunctions): Memory =>
	context.getWorkflowStaticData('node');

const open = async (context: IHookFunctions): Promise<Subscriptions> =>
	new Subscriptions(await Client.open(context), ownUrl(context));

const delivers = (subscription: Subscription, events: string[]): boolean =>
	subscription.enabled && sameMembers(subscription.events, events);

const canVerify = ({ subscriptionId, secret }: Memory, { id }: Subscription): boolean =>
	id === subscriptionId && Boolean(secret);

export async function isSubscribed(context: IHookFunctions): Promise<boolean> {
	const events = readEvents(context);
	const found = await (await open(context)).list();
	return found.length === 1 && delivers(found[0], events) && canVerify(memoryOf(context), found[0]);
}

/** Leaves exactly one working subscription for the node's URL. */
export async function subscribe(context: IHookFunctions): Promise<void> {
	const events = readEvents(context);
	const memory = memoryOf(context);
	const subscriptions = await open(context);
	const found = await subscriptions.list();
	const kept = found.find((each) => canVerify(memory, each)) ?? found.at(0);
	await subscriptions.delete(found.filter((each) => each !== kept));

	if (!kept) {
		const { id, secret } = await subscriptions.create(events);
		Object.assign(memory, { subscriptionId: id, secret });
		return;
	}
	if (!delivers(kept, events)) await subscriptions.enable(kept.id, events);
	if (!canVerify(memory, kept)) {
		const secret = await subscriptions.rotateSecret(kept.id);
		Object.assign(memory, { subscriptionId: kept.id, secret });
	}
}

/** Goes by URL, not by the remembered ID, which a renamed node has lost and a copied one shares. */
export async function unsubscribe(context: IHookFunctions): Promise<void> {
	const subscriptions = await open(context);
	await subscriptions.delete(await subscriptions.list());
	const memory = memoryOf(context);
	delete memory.subscriptionId;
	delete memory.secret;
}
