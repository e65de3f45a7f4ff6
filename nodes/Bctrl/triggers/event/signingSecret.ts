import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { ownUrl, rawBodyOf, type TriggerContext } from '../endpoint';
import {
	readVersion,
	refuseWithoutSecret,
	useSecret,
	versionField,
	type SecretStore,
} from '../secrets';
import { isSealed, seal, unseal } from './sealedName';
import { decodeSecret, encodeSecret, signatureCheck } from './signature';
import { Subscriptions, type Subscription } from './subscriptionRoutes';

export const secretVersionField = versionField(
	'secretVersion',
	'Secret Version',
	'BCTRL signs each event with a secret. To replace the secret, raise this number and publish.',
);

interface Saved {
	subscriptionId?: string;
	secret?: string;
	version?: number;
}

const savedBy = (context: TriggerContext): Saved => context.getWorkflowStaticData('node');

const versionOf = (context: TriggerContext): number => readVersion(context, secretVersionField);

/** BCTRL knows neither of the first two. A new version leaves the old secret unreadable, so it is replaced. */
const passwordOf = (context: TriggerContext, subscriptionId: string): string =>
	[context.getInstanceId(), context.getWorkflow().id, subscriptionId, versionOf(context)].join('/');

export const nameHolding = (context: TriggerContext, id: string, secret: string): string | null =>
	seal(decodeSecret(secret), passwordOf(context, id)) ?? null;

function secretInName(context: TriggerContext, { id, name }: Subscription): string | undefined {
	const key = isSealed(name) && unseal(name, passwordOf(context, id));
	return key ? encodeSecret(key) : undefined;
}

const store: SecretStore = {
	versionField: secretVersionField,
	fromStaticData(context) {
		const { secret, version = 1 } = savedBy(context);
		return version === versionOf(context) ? secret : undefined;
	},
	async fromRecord(context, client) {
		const found = await new Subscriptions(client, ownUrl(context)).list();
		return found.map((each) => secretInName(context, each)).find(Boolean);
	},
};

export const savedSecret = (context: IHookFunctions, { id }: Subscription): string | undefined =>
	savedBy(context).subscriptionId === id ? store.fromStaticData(context) : undefined;

/** Undefined when BCTRL must make a new one. */
export const secretOf = (context: IHookFunctions, subscription: Subscription): string | undefined =>
	(isSealed(subscription.name) ? secretInName : savedSecret)(context, subscription);

export function saveSecret(context: IHookFunctions, subscriptionId: string, secret: string): void {
	Object.assign(savedBy(context), { subscriptionId, secret, version: versionOf(context) });
	useSecret(context, store, secret);
}

export async function refuseWrongSignature(
	context: IWebhookFunctions,
): Promise<IWebhookResponseData | undefined> {
	const proves = signatureCheck(rawBodyOf(context), context.getHeaderData());
	return await refuseWithoutSecret(
		context,
		store,
		proves,
		'The signature is missing, wrong or too old',
	);
}
