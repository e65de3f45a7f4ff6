import { createHmac } from 'node:crypto';

import { isSameSecret } from '../secrets';

const TOLERANCE_SECONDS = 5 * 60;

export const decodeSecret = (secret: string): Buffer =>
	Buffer.from(secret.replace(/^whsec_/, ''), 'base64');

export const encodeSecret = (key: Buffer): string => `whsec_${key.toString('base64')}`;

/** Tells whether a delivery has a secret's Standard Webhooks signature. Undefined if it has no fresh one at all. */
export function signatureCheck(
	body: Buffer | undefined,
	headers: Record<string, unknown>,
): ((secret: string) => boolean) | undefined {
	const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signatures } = headers;
	const isFresh =
		/^\d+$/.test(String(time)) && Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
	if (!body || !isFresh || typeof id !== 'string' || typeof signatures !== 'string') {
		return undefined;
	}
	return (secret) => {
		const key = decodeSecret(secret);
		const hash = createHmac('sha256', key).update(`${id}.${time}.`).update(body).digest('base64');
		// The header holds several while a secret is being rotated.
		return key.length > 0 && signatures.split(' ').some((each) => isSameSecret(each, `v1,${hash}`));
	};
}
