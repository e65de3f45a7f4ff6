import { randomUUID } from 'node:crypto';

import { hashOf } from '../json';
import { Problem } from '../problem';
import type { Failure } from './failure';
import type { ApiRequest } from './request';

export const CHECK_FIRST =
	'Look in BCTRL whether it did. If not, start a new execution instead of a retry';

/** What a later try must know so as not to repeat a write. n8n saves its public fields unredacted. */
export class WriteRecord {
	/** How many idempotency keys are used up. */
	keysUsed = 0;
	/** The hash of the request that went out under the present key. */
	sent?: string;
	/** Set while that request may have taken effect. */
	unconfirmed?: 'unanswered' | 'unknown';
	/** The ID of what the last successful write made or changed. */
	resultId?: string;

	/** That request, which may hold secrets. */
	#request?: ApiRequest;

	constructor(readonly id: string = randomUUID()) {}

	get idempotencyKey(): string {
		return `${this.id}-${this.keysUsed}`;
	}

	/** The request to send. While an earlier one is unconfirmed, that is the only one allowed. */
	nextRequest(wanted: ApiRequest, hasKeys: boolean): ApiRequest {
		if (this.unconfirmed === 'unknown' || (this.unconfirmed && !hasKeys)) {
			const message = 'An earlier try may have taken effect, and cannot be sent again';
			throw new Problem(message, CHECK_FIRST);
		}
		const request = (this.unconfirmed && this.#request) ?? wanted;
		const { method, path, space, query, body, content, holdsSecret } = request;
		const hash = hashOf([method, path, space, query, holdsSecret ?? body, content?.identity]);
		if (this.sent && this.sent !== hash) {
			if (this.unconfirmed) {
				throw new Problem('An earlier try with other values may have taken effect', CHECK_FIRST);
			}
			this.useUpKey();
		}
		this.sent = hash;
		return (this.#request = request);
	}

	useUpKey(): void {
		this.keysUsed++;
		this.sent = this.unconfirmed = this.#request = undefined;
	}

	/** @param before What `unconfirmed` was before this attempt. */
	noteFailure({ outcome, isReplay }: Failure, before: WriteRecord['unconfirmed']): void {
		if (outcome === 'unanswered' || outcome === 'unknown') this.unconfirmed = outcome;
		else if (outcome === 'refused' || isReplay) this.useUpKey();
		else this.unconfirmed = before;
	}

	unconfirmedHint(hasKeys: boolean): string | undefined {
		if (!this.unconfirmed) return undefined;
		return this.unconfirmed === 'unanswered' && hasKeys
			? 'The request may have taken effect. Retry On Fail, or retrying this execution, will not apply it twice'
			: `The request may have taken effect, and there is no safe way to send it again. ${CHECK_FIRST}`;
	}
}
