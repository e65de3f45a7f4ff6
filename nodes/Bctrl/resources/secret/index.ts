import { prefixField, setting, target, toggle } from '../../form/fields';
import { flag, trimmed, upTo } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { findOrCreate, idsDone, sharedByItems, upsertEntry } from '../../run/byName';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import { eachItem, type Operation, type Resource } from '../../run/operation';
import { searchSecrets, secretList, secretPath, type Secret } from './locator';

const pathField = target('Path', 'path', {
	required: true,
	placeholder: 'e.g. webhooks/crm',
	description: "What a tool's Signing Secret names it by. All Spaces of an account share it.",
});

const valueField = setting('Value', 'value', {
	typeOptions: { password: true },
	required: true,
	hint: 'A value that is typed here is saved with the workflow',
});

const overwriteField = toggle(
	'Overwrite',
	'overwrite',
	'Whether to replace the value of a secret that exists, on every run',
);

/** Its own message for a number, as the usual one would show it. */
function secretValue(value: unknown): string {
	if (typeof value !== 'number') return upTo(65_536, trimmed)(value);
	throw new Problem('is a number, which may have lost digits', 'Keep it as text in your table');
}

const catalog = secretList({});

/** Only these fields, whatever else a server repeats. */
const shown = ({ id, path, type, version }: Secret): Secret => ({ id, path, type, version });

const upsert: Operation = {
	resource: 'secret',
	entry: upsertEntry('secret'),
	fields: [pathField, valueField, overwriteField],
	isWithheldFromModel: true,
	plan: eachItem((item) => {
		const { values, client } = item;
		const path = values.read(pathField, secretPath);
		const value = values.read(valueField, secretValue);
		const overwrites = values.read(overwriteField, flag);
		const written = client.once(idsDone);
		// It has no `sends`, which would put a hash of the value in the retry record.
		return {
			...sharedByItems(item, catalog, path, [value, overwrites]),
			async run(progress) {
				const request = { body: { path, type: 'value', value }, holdsSecret: true };
				const { found, isNew } = await findOrCreate(client, catalog, path, request, progress);
				if (found.type !== 'value') {
					throw new Problem(
						`The secret ${quote(path)} is a ${found.type}, and not a value`,
						"Choose another 'Path'",
					);
				}
				const replaces = !isNew && overwrites && !written.has(found.id);
				const own = `${catalog.path}/${found.id}`;
				const patch = { method: 'PATCH', path: own, body: { value }, holdsSecret: true } as const;
				const isDue = replaces && !progress.resultId;
				const secret = isDue ? await client.write(patch, catalog.isEntry, progress) : found;
				written.add(found.id);
				const action = isNew ? 'created' : replaces ? 'updated' : 'kept';
				return { json: { action, secret: shown(secret) } };
			},
		};
	}),
};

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
	read: async ({ values }) => ({ ref: values.read(pathField, secretPath), place: catalog }),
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
