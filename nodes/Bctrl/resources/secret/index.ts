import { prefixField } from '../../form/fields';
import { trimmed } from '../../parse/scalars';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { pathField, searchSecrets, secretList, secretPath, shown, type Secret } from './locator';
import { upsert } from './upsert';

const getAll = listOperation<Secret>({
	resource: 'secret',
	plural: 'secrets',
	description: 'List secrets, without their values',
	filters: [prefixField],
	read: async (_item, filters) => ({
		list: secretList({ prefix: filters.optional(prefixField, trimmed) }),
		jsonOf: (secret) => ({ secret: shown(secret) }),
	}),
});

const remove = deleteOperation({
	resource: 'secret',
	description: 'Delete a secret for good. Tools that sign with it stop working.',
	fields: [pathField],
	read: async ({ values }) => ({ ref: values.read(pathField, secretPath), place: secretList({}) }),
});

export const secretResource: Resource = {
	entry: {
		name: 'Secret',
		value: 'secret',
		// Written out, n8n's lint would take the resource for the operation of that name.
		defaultOperation: `${upsert.entry.value}`,
		isOutsideSpaces: true,
	},
	operations: [{ ...getAll, isWithheldFromModel: true }, remove, upsert],
	methods: { listSearch: { searchSecrets } },
};
