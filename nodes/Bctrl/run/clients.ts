import type { ICredentialDataDecryptedObject } from 'n8n-workflow';

import { inChosenSubaccount } from '../form/picker';
import type { Values } from '../form/values';
import { Clients, type Client } from '../http/client';
import { CREDENTIAL } from '../http/transport';
import { Problem } from '../problem';
import type { RunContext } from './internals';
import { inOrder } from './order';

const READS_AT_ONCE = 8;

/** Gives each item's client, or throws why it has none. Items in the same account share one. */
export async function itemClients(
	context: RunContext,
	count: number,
	valuesOf: (index: number) => Values,
): Promise<(index: number) => Client> {
	const read = async (index: number) =>
		context.getCredentials(CREDENTIAL, index).catch(Problem.from);
	const first = await read(0);
	const credentials = [first];
	// A read takes 2.5 ms, so a credential without expressions is read once for all items.
	if (first instanceof Problem || first.expressionFields !== '') {
		await inOrder([...Array(count).keys()].slice(1), READS_AT_ONCE, async (index) => {
			credentials[index] = await read(index);
		});
	}
	const clients = new Clients(context);
	const known: Client[] = [];
	return (index) => {
		const credential = credentials[index] ?? first;
		if (credential instanceof Problem) throw credential;
		assertSubaccountIsWhole(credential, valuesOf(index));
		return (known[index] ??= inChosenSubaccount(clients.for(credential), valuesOf(index)));
	};
}

const subaccountId = { name: 'id', displayName: 'Subaccount ID', kind: 'target' } as const;

/** n8n joins the parts of a credential's field, and leaves a gap for one that gives nothing. */
function assertSubaccountIsWhole(credential: ICredentialDataDecryptedObject, values: Values): void {
	const id = String(credential.subaccountAsWritten ?? '').trim();
	const isOnePart = id.lastIndexOf('{{') === 1 && id.endsWith('}}');
	if (id.startsWith('=') && !isOnePart) values.forSameItem({ id }).read(subaccountId, String);
}
