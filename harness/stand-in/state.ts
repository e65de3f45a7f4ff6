import { randomBytes, randomUUID } from 'node:crypto';

import type { StoredBrowser } from './browserState';

/** JSON that the contract has checked, or that a test is about to. */
export type Json = ReturnType<typeof JSON.parse>;

export const SUBACCOUNT = 'acme';

export const newId = (prefix: string) => `${prefix}_u${randomBytes(16).toString('base64url')}`;

let lastTime = 0;

/** Up to eight records share a millisecond, however fast a test makes them. */
export function timestamps() {
	lastTime = Math.max(Date.now(), lastTime + 1 / 8);
	const now = new Date(lastTime).toISOString();
	return { createdAt: now, updatedAt: now };
}

export interface StoredTool {
	/** As the API shows it. */
	tool: Json;
	/** What the API never shows. */
	source?: string;
	/** How many writes took effect on it. */
	writes: number;
}

export const newSpace = (name: string, isDefault = false, subaccountId: string | null = null) => ({
	...{ id: newId('sp'), object: 'space', name, isDefault, status: 'active', subaccountId },
	environment: {} as Json,
	expireAfterIdleDays: 30,
	...timestamps(),
});

export const newSubaccount = ({ limits, ...fields }: Json): Json => ({
	...{ object: 'subaccount', status: 'active', externalId: null, metadata: null },
	defaultSpaceId: randomUUID(),
	...fields,
	limits: { maxActiveRuns: null, maxSpaces: null, monthlyCreditLimit: null, ...limits },
	...timestamps(),
});

export const newSecret = (fields: Json): Json => ({
	...{ id: newId('sec'), object: 'secret', version: 1, subaccountId: null },
	...fields,
	...timestamps(),
});

/** Plain data, so that `npm start` can keep it in a file. Every record is in order of creation. */
export function newState() {
	return {
		spaces: [
			newSpace('main', true),
			newSpace('staging'),
			newSpace('Büro 東京'),
			newSpace('main', true, SUBACCOUNT),
			newSpace('main', true, 'globex'),
		],
		secrets: [
			newSecret({ path: 'webhooks/crm', type: 'value' }),
			newSecret({ path: 'logins/shop', type: 'login' }),
		],
		subaccounts: {} as Record<string, Json>,
		/** In cents, by Space ID. */
		spendingCaps: {} as Record<string, number | null>,
		browsers: [] as StoredBrowser[],
		tools: {} as Record<string, StoredTool>,
		calls: {} as Record<string, { call: Json; spaceId: string; input: Json; result?: Json }>,
		agents: {} as Record<string, { agent: Json; versions: Json[] }>,
		tasks: {} as Record<string, Json>,
		files: {} as Record<string, { file: Json; bytes: Buffer }>,
		webhooks: {} as Record<string, { webhook: Json; secrets: string[] }>,
	};
}

export type State = ReturnType<typeof newState>;
