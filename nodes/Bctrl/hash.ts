import { createHash } from 'node:crypto';

/** Lets a value be recognised later without keeping it. */
export const hashOf = (value: unknown): string =>
	createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);
