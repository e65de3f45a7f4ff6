import { cents, limitField, nameOfNew, notice, readLimit, target } from '../../form/fields';
import { subaccountField, subaccountList, type Subaccount } from '../../form/picker';
import type { Client } from '../../http/client';
import { identifier, newName, trimmed, upTo, wholeNumber } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { findIn, getOrCreateOperation, type Catalog } from '../../run/byName';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';

function subaccounts({ connection }: Client, key: keyof Subaccount): Catalog<Subaccount> {
	if (!connection.subaccountId) return { ...subaccountList, key };
	throw new Problem(
		'Only the organization can manage subaccounts',
		"Use a credential whose 'Subaccount ID' is empty",
	);
}

const externalIdField = target('External ID', 'externalId', {
	description: 'Your ID for the customer. With it, a new name renames the subaccount.',
});

const runsField = limitField('Max Active Runs', 'maxActiveRuns', 'How many browsers run at once');
const spacesField = limitField('Max Spaces', 'maxSpaces', 'How many Spaces it may have');
const creditsField = limitField('Monthly Credit Limit', 'monthlyCreditLimit', 'In credits');

const nameField = nameOfNew('Acme', 'The subaccount is made if there is none');

const getOrCreate = getOrCreateOperation<Subaccount>({
	resource: 'subaccount',
	description: 'Find or make a subaccount, and set its limits',
	fields: [nameField],
	options: [externalIdField, runsField, spacesField, creditsField],
	read({ values, client }) {
		const name = values.read(nameField, newName);
		const externalId = values.options.optional(externalIdField, upTo(200, trimmed));
		const limits = {
			...readLimit(values, runsField, wholeNumber(1)),
			...readLimit(values, spacesField, wholeNumber(1)),
			...readLimit(values, creditsField, (value) => cents(value) / 100),
		};
		return {
			catalog: subaccounts(client, externalId ? 'externalId' : 'name'),
			name: externalId ?? name,
			// All limits are sent, as BCTRL may not merge them.
			change: (held) => ({ name, limits: { ...held.limits, ...limits } }),
		};
	},
});

const getAll = listOperation({
	resource: 'subaccount',
	plural: 'subaccounts',
	description: 'List the subaccounts that are not archived',
	read: async ({ client }) => ({ list: subaccounts(client, 'id') }),
});

const chosenField = { ...subaccountField, required: true, description: 'The one to archive' };

const archive = deleteOperation({
	resource: 'subaccount',
	verb: 'Archive',
	description: 'Bar all new work in a subaccount, for good',
	fields: [
		notice(
			'archiveNotice',
			'This cannot be undone: nothing in its Spaces can run again. Delete those, and its secrets, first.',
		),
		chosenField,
	],
	async read({ values, client }) {
		const [ref, place] = [values.read(chosenField, identifier), subaccounts(client, 'id')];
		const archived = { ...place, query: { status: 'archived' } };
		if ((await findIn(client, place, ref)) ?? (await findIn(client, archived, ref))) {
			return { ref, place };
		}
		throw new Problem(`No subaccount has the ID ${quote(ref)}`, "Give BCTRL's ID, and not yours");
	},
});

export const subaccountResource: Resource = {
	entry: {
		name: 'Subaccount',
		value: 'subaccount',
		defaultOperation: 'getOrCreate',
		isOutsideSpaces: true,
	},
	operations: [archive, getAll, getOrCreate],
};
