import { createCipheriv, createHash, createHmac } from 'node:crypto';

const PREFIX = 'n8n ';
const MAX_NAME_LENGTH = 80;
const TAG_BYTES = 8;

/**
 * A subscription's name that holds its signing key, encrypted. BCTRL shows that key only once, and the
 * name is the one place in its record that we can write to. Undefined for a key too long to fit.
 */
export function seal(signingKey: Buffer, password: string): string | undefined {
	const tag = createHmac('sha256', password).update(signingKey).digest().subarray(0, TAG_BYTES);
	const name =
		PREFIX + Buffer.concat([tag, crypt(signingKey, password, tag)]).toString('base64url');
	return name.length <= MAX_NAME_LENGTH ? name : undefined;
}

/** Undefined if the name was edited, or sealed with another password. */
export function unseal(name: string, password: string): Buffer | undefined {
	const bytes = Buffer.from(name.slice(PREFIX.length), 'base64url');
	const signingKey = crypt(bytes.subarray(TAG_BYTES), password, bytes.subarray(0, TAG_BYTES));
	return seal(signingKey, password) === name ? signingKey : undefined;
}

export const isSealed = (name: string | null): name is string =>
	/^n8n [\w-]{32,}$/.test(name ?? '');

/** Encrypts and decrypts alike. The tag serves as the nonce, as a name has no room for both. */
function crypt(bytes: Buffer, password: string, tag: Buffer): Buffer {
	const key = createHash('sha256').update(password).digest();
	return createCipheriv('aes-256-ctr', key, Buffer.concat([tag], 16)).update(bytes);
}
