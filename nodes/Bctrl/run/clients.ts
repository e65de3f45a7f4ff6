import type { ICredentialDataDecryptedObject } from 'n8n-workflow';

import { Client } from '../http/client';
import { CREDENTIAL, Transport } from '../http/transport';
import { sameJson } from '../json';
import { oncePerObject, remembered } from '../memo';
import { Problem } from '../problem';
import { perExecution, type RunContext } from './execution';
import { inOrder } from './order';

const READS_AT_ONCE = 8;

type Read = ICredentialDataDecryptedObject | Problem;

/** The nodes that have had a Subaccount ID, as in an earlier round of a loop. */
const inSubaccounts = perExecution(() => new Set<string>());

/** Gives each item's client, or throws why it has none. Items with the same credential share one. */
export async function itemClients(
	context: RunContext,
	count: number,
): Promise<(index: number) => Client> {
	const credentials = await readCredentials(context, count);
	const named = credentials.findIndex((each) => !(each instanceof Problem) && each.subaccountId);
	const { name } = context.getNode();
	if (named >= 0) inSubaccounts(context).add(name);
	const clients = new Map<string, Client>();
	const clientOf = oncePerObject((credential: ICredentialDataDecryptedObject) =>
		remembered(
			clients,
			JSON.stringify(credential),
			() => new Client(new Transport(context, credential)),
		),
	);
	return (index) => {
		const credential = credentials[index] ?? credentials[0];
		if (credential instanceof Problem) throw credential;
		if (credential.subaccountId === '' && inSubaccounts(context).has(name)) {
			throw new Problem(
				`The credential's 'Subaccount ID' is empty, while ${named >= 0 ? `item ${named}` : 'an earlier item'} has one`,
				'Empty means the whole organization. Fill it in, or give such items a node and a credential of their own',
			);
		}
		return clientOf(credential);
	};
}

/** One for each item, or one for all. */
async function readCredentials(context: RunContext, count: number): Promise<Read[]> {
	const read = async (index: number): Promise<Read> =>
		await context.getCredentials(CREDENTIAL, index).catch(Problem.from);
	if (count === 1) return [await read(0)];

	// A read takes 2.5 ms. Past the last item, it fails or differs only if it depends on the item.
	const [first, beyond] = await Promise.all([read(0), read(count)]);
	const all = [first];
	if (!(beyond instanceof Problem) && sameJson(beyond, first)) return all;
	await inOrder([...Array(count).keys()].slice(1), READS_AT_ONCE, async (index) => {
		all[index] = await read(index);
	});
	return all;
}
