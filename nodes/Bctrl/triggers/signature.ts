import { createHmac } from 'node:crypto';

import { isSameSecret } from './endpoint';

const TOLERANCE_SECONDS = 5 * 60;

/** Checks a Standard Webhooks signature. The header holds several while a secret is being rotated. */
export function isSigned(body: Buffer, headers: Record<string, unknown>, secret: string): boolean {
	const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signatures } = headers;
	if (typeof id !== 'string' || typeof time !== 'string' || typeof signatures !== 'string') {
		return false;
	}
	const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
	const isFresh =
		/^\d+$/.test(time) && Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
	if (!isFresh || key.length === 0) return false;

	const expected = createHmac('sha256', key).update(`${id}.${time}.`).update(body).digest('base64');
	return signatures.split(' ').some((signature) => isSameSecret(signature, `v1,${expected}`));
}
