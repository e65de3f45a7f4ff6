import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createHash, timingSafeEqual } from 'node:crypto';

import { optionsField, Values, type Field } from '../form/values';
import { Client } from '../http/client';
import type { TimeLimits } from '../http/retries';
import { BoundedMap } from '../memo';
import { wholeNumber } from '../parse/scalars';
import { Problem } from '../problem';
import { isTest, ownUrl, refuse, type TriggerContext } from './endpoint';

/** Anyone can send a wrong secret, so BCTRL is asked about one trigger at most this often. */
const LOOKUP_GAP_MS = 10_000;

/** A caller is waiting. */
const LOOKUP_LIMITS: TimeLimits = { replyMs: 3000, retryMs: 1000 };

const MAX_VERSION = 9999;

/** What the options Token Version and Secret Version have in common. */
export const versionField = {
	type: 'number',
	kind: 'setting',
	noDataExpression: true,
	typeOptions: { minValue: 1, maxValue: MAX_VERSION },
	default: 1,
} as const;

/**
 * Where a trigger's token or signing secret is kept. BCTRL's record decides, because n8n files static
 * data under the node's name, and any run that ends may put back an older copy of it.
 */
interface Sources {
	fromBctrl(context: IWebhookFunctions, client: Client): Promise<string | undefined>;
	/** Counts only while BCTRL's record is out of reach or holds none. */
	fromStaticData(context: TriggerContext): string | undefined;
}

/** What this process knows of one trigger's secret, so that a valid request costs no lookup. */
interface Cached {
	version: number;
	secret?: string;
	/** False until this process has published the trigger or finished a lookup. */
	isChecked?: boolean;
	lookup?: { startedAt: number; done: Promise<void> };
}

type Matches = (secret: string) => boolean;

/** A trigger that is dropped costs one lookup at its next request. */
const cacheByUrl = new BoundedMap<string, Cached>(10_000);

/** The secrets of one kind of trigger. Users change `versionOption` to have one replaced. */
export class Secrets {
	constructor(
		private readonly versionOption: Field,
		private readonly sources: Sources,
	) {}

	version(context: TriggerContext): number {
		const options = new Values(context.getNode().parameters).group(optionsField);
		return options.optional(this.versionOption, wholeNumber(1, MAX_VERSION)) ?? 1;
	}

	cached(context: TriggerContext): Cached {
		const version = this.version(context);
		const held = cacheByUrl.get(ownUrl(context));
		const cached = held?.version === version ? held : { version };
		cacheByUrl.set(ownUrl(context), cached);
		return cached;
	}

	/** Takes effect at once, while n8n saves static data only after all triggers are published. */
	cache(context: IHookFunctions, secret: string): void {
		cacheByUrl.set(ownUrl(context), { version: this.version(context), secret, isChecked: true });
	}

	/** @param matches Undefined for a request that no secret could fit. */
	async refuseUnless(
		context: IWebhookFunctions,
		matches: Matches | undefined,
		message: string,
	): Promise<IWebhookResponseData | undefined> {
		if (!matches) return refuse(context, 401, message);
		const secret = await this.current(context, matches);
		if (!secret) return refuse(context, 503, 'The trigger cannot check requests at the moment');
		return matches(secret) ? undefined : refuse(context, 401, message);
	}

	private async current(context: IWebhookFunctions, matches: Matches): Promise<string | undefined> {
		const saved = this.sources.fromStaticData(context);
		// Nothing overwrites the static data of a test.
		if (isTest(context)) return saved;
		const cached = this.cached(context);
		const secret = cached.secret ?? saved;
		if (cached.isChecked && secret && matches(secret)) return secret;

		if (!cached.lookup || Date.now() - cached.lookup.startedAt >= LOOKUP_GAP_MS) {
			cached.lookup = { startedAt: Date.now(), done: this.lookUp(context, cached) };
		}
		await cached.lookup.done;
		// The trigger may have been published meanwhile.
		return this.cached(context).secret ?? saved;
	}

	private async lookUp(context: IWebhookFunctions, cached: Cached): Promise<void> {
		const warn = (text: string): void =>
			context.logger.warn(`"${context.getNode().name}" in "${context.getWorkflow().name}" ${text}`);
		try {
			const client = await Client.open(context, LOOKUP_LIMITS);
			cached.secret = (await this.sources.fromBctrl(context, client)) ?? cached.secret;
			if (!cached.secret && !this.sources.fromStaticData(context)) {
				warn('has lost its secret. Unpublish the workflow and publish it again.');
			}
		} catch (error) {
			warn(`could not read its secret from BCTRL: ${Problem.from(error).message}`);
		}
		cached.isChecked = true;
	}
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(a: string, b: string): boolean {
	const [first, second] = [a, b].map((text) => createHash('sha256').update(text).digest());
	return timingSafeEqual(first, second);
}
