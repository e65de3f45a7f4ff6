import { randomUUID } from 'node:crypto';

import { hashOf } from '../hash';
import { Problem } from '../problem';
import type { Failure } from './failure';
import type { ApiRequest } from './request';

/** What a later try must know so as not to repeat a write. n8n saves it unredacted. */
export interface WriteRecord {
	id: string;
	/** How many idempotency keys are used up. */
	keysUsed: number;
	/** The hash of the request that went out under the present key. */
	sent?: string;
	/** Set while that request may have taken effect. */
	doubt?: 'unanswered' | 'unknown';
	/** The ID of what the last successful write made or changed. */
	resultId?: string;
}

export const newWriteRecord = (id: string = randomUUID()): WriteRecord => ({ id, keysUsed: 0 });

export const keyOf = ({ id, keysUsed }: WriteRecord): string => `${id}-${keysUsed}`;

export function useUpKey(record: WriteRecord): void {
	record.keysUsed++;
	record.sent = record.doubt = undefined;
}

/** In memory only, for Retry On Fail, as a request may hold secrets. */
const lastRequests = new WeakMap<WriteRecord, ApiRequest>();

const CHECK_FIRST =
	'Look in BCTRL whether it did. If not, start a new execution instead of a retry';

/** The request to send. While an earlier one is in doubt, that is the only one allowed. */
export function nextRequest(record: WriteRecord, wanted: ApiRequest, hasKeys: boolean): ApiRequest {
	if (record.doubt === 'unknown' || (record.doubt && !hasKeys)) {
		throw new Problem(
			'An earlier try may have taken effect, and cannot be sent again',
			CHECK_FIRST,
		);
	}
	const earlier = record.doubt && lastRequests.get(record);
	const request = earlier ? { ...earlier, onStop: wanted.onStop } : wanted;
	const { method, path, space, query, body, content } = request;
	const hash = hashOf([method, path, space, query, body, content?.identity]);
	if (record.sent && record.sent !== hash) {
		if (record.doubt) {
			throw new Problem('An earlier try with other values may have taken effect', CHECK_FIRST);
		}
		useUpKey(record);
	}
	record.sent = hash;
	lastRequests.set(record, request);
	return request;
}

/** @param earlierDoubt The record's doubt from before this attempt. */
export function noteFailure(
	record: WriteRecord,
	{ outcome, isReplay }: Failure,
	earlierDoubt: WriteRecord['doubt'],
): void {
	if (outcome === 'unanswered' || outcome === 'unknown') record.doubt = outcome;
	else if (outcome === 'refused' || isReplay) useUpKey(record);
	else record.doubt = earlierDoubt;
}

export function doubtHint({ doubt }: WriteRecord, hasKeys: boolean): string | undefined {
	if (!doubt) return undefined;
	return doubt === 'unanswered' && hasKeys
		? 'The request may have taken effect. Retry On Fail, or retrying this execution, will not apply it twice'
		: `The request may have taken effect, and there is no safe way to send it again. ${CHECK_FIRST}`;
}
