import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createHash, timingSafeEqual } from 'node:crypto';

import { setting } from '../form/fields';
import { optionsField, Values, type Field } from '../form/values';
import { Client } from '../http/client';
import type { TimeLimits } from '../http/retries';
import { BoundedMap } from '../memo';
import { wholeNumber } from '../parse/scalars';
import { Problem } from '../problem';
import type { TriggerContext } from '../run/internals';
import { isTest, ownUrl, refuse } from './endpoint';

/** Anyone can send a wrong secret, so BCTRL is asked about one trigger at most this often. */
const LOOKUP_GAP_MS = 10_000;

/** A caller is waiting. */
const LOOKUP_LIMITS: TimeLimits = { replyMs: 3000, retryMs: 1000 };

const MAX_VERSION = 9999;

/** The options Token Version and Secret Version. */
export const versionField = (label: string, name: string, secret: string): Field =>
	setting(label, name, {
		type: 'number',
		noDataExpression: true,
		typeOptions: { minValue: 1, maxValue: MAX_VERSION },
		default: 1,
		description: `To replace ${secret}, raise this number and publish`,
	});

/** What this process knows of one trigger's secret, so that a valid request costs no lookup. */
interface Known {
	version: number;
	secret?: string;
	lookup?: { startedAt: number; done: Promise<void> };
}

/** A trigger that is dropped costs one lookup at its next request. */
const knownByUrl = new BoundedMap<string, Known>(10_000);

/** The secrets of one kind of trigger. Users change `versionOption` to have one replaced. */
export class Secrets {
	constructor(
		private readonly versionOption: Field,
		private readonly fromBctrl: (
			context: IWebhookFunctions,
			client: Client,
		) => Promise<string | undefined>,
	) {}

	version(context: TriggerContext): number {
		const options = new Values(context.getNode().parameters).group(optionsField);
		return options.optional(this.versionOption, wholeNumber(1, MAX_VERSION)) ?? 1;
	}

	known(context: TriggerContext): Known {
		const [url, version] = [ownUrl(context), this.version(context)];
		if (knownByUrl.get(url)?.version !== version) knownByUrl.set(url, { version });
		return knownByUrl.get(url) as Known;
	}

	/** Takes effect at once, while n8n saves static data only after all triggers are published. */
	remember(context: IHookFunctions, secret: string): void {
		knownByUrl.set(ownUrl(context), { version: this.version(context), secret });
	}

	/**
	 * @param saved The secret in static data. It counts only where BCTRL's record gives none, because n8n
	 * files static data under the node's name, and any run that ends may put back an older copy of it.
	 */
	async refuseUnless(
		context: IWebhookFunctions,
		saved: string | undefined,
		matches: (secret: string) => boolean,
	): Promise<IWebhookResponseData | undefined> {
		const known = this.known(context);
		// Nothing overwrites the static data of a test.
		if (!isTest(context) && !(known.secret && matches(known.secret))) {
			if (Date.now() - (known.lookup?.startedAt ?? 0) >= LOOKUP_GAP_MS) {
				known.lookup = { startedAt: Date.now(), done: this.lookUp(context, known) };
			}
			await known.lookup?.done;
		}
		// Read again, as the trigger may have been published meanwhile.
		const secret = isTest(context) ? saved : (this.known(context).secret ?? saved);
		if (secret) return matches(secret) ? undefined : refuseUnauthorized(context);
		return refuse(
			context,
			503,
			'The trigger cannot read its secret. If this lasts, unpublish the workflow and publish it again.',
		);
	}

	private async lookUp(context: IWebhookFunctions, known: Known): Promise<void> {
		try {
			const client = await Client.open(context, LOOKUP_LIMITS);
			known.secret = (await this.fromBctrl(context, client)) ?? known.secret;
		} catch (error) {
			const trigger = `"${context.getNode().name}" in "${context.getWorkflow().name}"`;
			context.logger.warn(
				`${trigger} could not read its secret from BCTRL: ${Problem.from(error).message}`,
			);
		}
	}
}

export const refuseUnauthorized = (context: IWebhookFunctions): IWebhookResponseData =>
	refuse(context, 401, 'The token or signature is missing, wrong or too old');

/** Takes the same time wherever the two differ. */
export function isSameSecret(a: string, b: string): boolean {
	const [first, second] = [a, b].map((text) => createHash('sha256').update(text).digest());
	return timingSafeEqual(first, second);
}
