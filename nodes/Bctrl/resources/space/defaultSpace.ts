import type { Client } from '../../http/client';
import { objectWith } from '../../http/request';
import { Problem } from '../../problem';

type Scope = { defaultSpaceId?: string | null };
type Identity = Scope & { organizationId: string; effectiveScope?: Scope };

const REMEMBERED_MS = 5 * 60_000;

/** Across runs, by account, since nearly every run needs it. */
const known = new Map<string, { id: string; until: number }>();

export const defaultSpaceId = async (client: Client): Promise<string> => await client.once(recall);

async function recall(client: Client): Promise<string> {
	for (const [key, { until }] of known) if (until <= Date.now()) known.delete(key);
	const entry = known.get(client.account) ?? {
		id: await ask(client),
		until: Date.now() + REMEMBERED_MS,
	};
	known.set(client.account, entry);
	return entry.id;
}

async function ask(client: Client): Promise<string> {
	const request = { path: '/v1/auth/whoami' };
	const identity = await client.read(request, objectWith<Identity>('organizationId'));
	const id = (identity.effectiveScope ?? identity).defaultSpaceId;
	if (id) return id;
	throw new Problem("'Space' is empty, and the API key has no default Space", 'Pick a Space');
}
