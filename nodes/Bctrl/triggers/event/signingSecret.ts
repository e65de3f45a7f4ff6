import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createCipheriv, createHash, createHmac } from 'node:crypto';

import type { Field } from '../../form/values';
import type { TriggerContext } from '../../run/internals';
import { isSameSecret, refuseUnauthorized, Secrets, versionField } from '../secrets';
import { subscriptionsOf, type Subscription } from './routes';

const TOLERANCE_SECONDS = 5 * 60;
const NAME_PREFIX = 'n8n ';
const MAX_NAME_LENGTH = 80;
const TAG_BYTES = 8;

export const secretVersionField: Field = versionField(
	'Secret Version',
	'secretVersion',
	'the secret that signs each event',
);

const secrets: Secrets = new Secrets(secretVersionField, async (context, client) => {
	const found = await subscriptionsOf(context, client);
	return found.map((each) => secretInName(context, each)).find(Boolean);
});

const keyOf = (secret: string): Buffer => Buffer.from(secret.replace(/^whsec_/, ''), 'base64');

/** Checks a delivery's Standard Webhooks signature. */
export async function refuseWrongSignature(
	context: IWebhookFunctions,
): Promise<IWebhookResponseData | undefined> {
	const { rawBody } = context.getRequestObject();
	const headers = context.getHeaderData();
	const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signatures } = headers;
	const isFresh = Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
	if (!rawBody || !isFresh || !id || !signatures) return refuseUnauthorized(context);

	return secrets.refuseUnless(context, fromStaticData(context), (secret) => {
		const key = keyOf(secret);
		const hash = createHmac('sha256', key)
			.update(`${id}.${time}.`)
			.update(rawBody)
			.digest('base64');
		// The header holds several while a secret is being rotated.
		const given = String(signatures).split(' ');
		return key.length > 0 && given.some((each) => isSameSecret(each, `v1,${hash}`));
	});
}

/** Undefined when BCTRL must make a new one. */
export function secretOf(context: IHookFunctions, subscription: Subscription): string | undefined {
	if (holdsSecret(subscription.name)) return secretInName(context, subscription);
	const { subscriptionId } = context.getWorkflowStaticData('node');
	return subscriptionId === subscription.id ? fromStaticData(context) : undefined;
}

export function saveSecret(context: IHookFunctions, subscriptionId: string, secret: string): void {
	const version = secrets.version(context);
	Object.assign(context.getWorkflowStaticData('node'), { subscriptionId, secret, version });
	secrets.remember(context, secret);
}

function fromStaticData(context: TriggerContext): string | undefined {
	const saved: { secret?: string; version?: number } = context.getWorkflowStaticData('node');
	return (saved.version ?? 1) === secrets.version(context) ? saved.secret : undefined;
}

/**
 * A subscription's name that holds its secret, encrypted. BCTRL shows the secret only once, and the
 * name is the one place in its record that we can write to. Null for a secret too long to fit.
 */
export function nameHolding(context: TriggerContext, id: string, secret: string): string | null {
	const [key, password] = [keyOf(secret), passwordOf(context, id)];
	const tag = createHmac('sha256', password).update(key).digest().subarray(0, TAG_BYTES);
	const name = NAME_PREFIX + Buffer.concat([tag, crypt(key, password, tag)]).toString('base64url');
	return name.length <= MAX_NAME_LENGTH ? name : null;
}

const holdsSecret = (name: string | null): name is string => /^n8n [\w-]{32,}$/.test(name ?? '');

/** Undefined if the name was edited, or made with another password. */
function secretInName(context: TriggerContext, { id, name }: Subscription): string | undefined {
	if (!holdsSecret(name)) return undefined;
	const bytes = Buffer.from(name.slice(NAME_PREFIX.length), 'base64url');
	const [tag, encrypted] = [bytes.subarray(0, TAG_BYTES), bytes.subarray(TAG_BYTES)];
	const key = crypt(encrypted, passwordOf(context, id), tag);
	const secret = `whsec_${key.toString('base64')}`;
	return nameHolding(context, id, secret) === name ? secret : undefined;
}

/** BCTRL knows neither of the first two. A new version leaves the old secret unreadable, so it is replaced. */
const passwordOf = (context: TriggerContext, id: string): string =>
	[context.getInstanceId(), context.getWorkflow().id, id, secrets.version(context)].join('/');

/** Encrypts and decrypts alike. The tag serves as the nonce, as a name has no room for both. */
function crypt(bytes: Buffer, password: string, tag: Buffer): Buffer {
	const key = createHash('sha256').update(password).digest();
	return createCipheriv('aes-256-ctr', key, Buffer.concat([tag], 16)).update(bytes);
}
