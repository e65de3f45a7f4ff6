import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createHash, timingSafeEqual } from 'node:crypto';

import { optionsField, Values, type Field } from '../form/values';
import { Client } from '../http/client';
import type { TimeLimits } from '../http/retries';
import { wholeNumber } from '../parse/scalars';
import { Problem } from '../problem';
import { isTest, ownUrl, refuse, type TriggerContext } from './endpoint';

/** Anyone can send a wrong secret, so BCTRL is asked about one trigger at most this often. */
const LOOKUP_GAP_MS = 10_000;

/** A caller is waiting. */
const LOOKUP_LIMITS: TimeLimits = { replyMs: 3000, retryMs: 1000 };

const MAX_VERSION = 9999;

/**
 * Where a trigger's token or signing secret is kept. BCTRL's record decides, because n8n files static
 * data under the node's name, and any run that ends may put back an older copy of it.
 */
export interface SecretStore {
	/** The option that users change to have the secret replaced. */
	versionField: Field;
	fromRecord(context: IWebhookFunctions, client: Client): Promise<string | undefined>;
	/** Counts only while BCTRL's record is out of reach or holds none. */
	fromStaticData(context: TriggerContext): string | undefined;
}

/** What this process has learnt about one trigger, so that a sound request costs no lookup. */
interface Known {
	version: number;
	secret?: string;
	/** False until this process has published the trigger or finished a lookup. */
	isChecked?: boolean;
	lookup?: { startedAt: number; done: Promise<void> };
}

const knownByUrl = new Map<string, Known>();

export function knownAbout(context: TriggerContext, store: SecretStore): Known {
	const version = readVersion(context, store.versionField);
	const held = knownByUrl.get(ownUrl(context));
	const known = held?.version === version ? held : { version };
	knownByUrl.set(ownUrl(context), known);
	return known;
}

/** Takes effect at once, while n8n saves static data only after all triggers are published. */
export function useSecret(context: IHookFunctions, store: SecretStore, secret: string): void {
	const version = readVersion(context, store.versionField);
	knownByUrl.set(ownUrl(context), { version, secret, isChecked: true });
}

export const versionField = (name: string, label: string, description: string): Field => ({
	displayName: label,
	name,
	type: 'number',
	kind: 'setting',
	noDataExpression: true,
	typeOptions: { minValue: 1, maxValue: MAX_VERSION },
	default: 1,
	description,
});

export const readVersion = (context: TriggerContext, field: Field): number =>
	new Values(context.getNode().parameters)
		.group(optionsField)
		.optional(field, wholeNumber(1, MAX_VERSION)) ?? 1;

/**
 * Refuses a request unless it was made with the trigger's secret.
 * @param proves Undefined for a request that no secret could fit.
 */
export async function refuseWithoutSecret(
	context: IWebhookFunctions,
	store: SecretStore,
	proves: ((secret: string) => boolean) | undefined,
	message: string,
): Promise<IWebhookResponseData | undefined> {
	if (!proves) return refuse(context, 401, message);
	// Nothing overwrites the static data of a test.
	const secret = isTest(context)
		? store.fromStaticData(context)
		: await publishedSecret(context, store, proves);
	if (!secret) return refuse(context, 503, 'The trigger cannot check requests at the moment');
	return proves(secret) ? undefined : refuse(context, 401, message);
}

async function publishedSecret(
	context: IWebhookFunctions,
	store: SecretStore,
	proves: (secret: string) => boolean,
): Promise<string | undefined> {
	const best = (): string | undefined =>
		knownAbout(context, store).secret ?? store.fromStaticData(context);
	const known = knownAbout(context, store);
	const secret = best();
	if (known.isChecked && secret && proves(secret)) return secret;

	if (!known.lookup || Date.now() - known.lookup.startedAt >= LOOKUP_GAP_MS) {
		known.lookup = { startedAt: Date.now(), done: lookUp(context, store, known) };
	}
	await known.lookup.done;
	return best();
}

async function lookUp(context: IWebhookFunctions, store: SecretStore, known: Known): Promise<void> {
	const warn = (text: string): void =>
		context.logger.warn(`"${context.getNode().name}" in "${context.getWorkflow().name}" ${text}`);
	try {
		const client = await Client.open(context, LOOKUP_LIMITS);
		known.secret = (await store.fromRecord(context, client)) ?? known.secret;
		if (!known.secret && !store.fromStaticData(context)) {
			warn('has lost its secret. Unpublish the workflow and publish it again.');
		}
	} catch (error) {
		warn(`could not read its secret from BCTRL: ${Problem.from(error).message}`);
	}
	known.isChecked = true;
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(a: string, b: string): boolean {
	const [first, second] = [a, b].map((text) => createHash('sha256').update(text).digest());
	return timingSafeEqual(first, second);
}
