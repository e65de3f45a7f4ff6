import type { Field } from '../../form/values';
import type { Client } from '../../http/client';
import { flag, quote, trimmed, upTo } from '../../parse/scalars';
import { Problem } from '../../problem';
import { findOrCreate, sharedByItems, type Catalog } from '../../run/byName';
import { eachItem, type Item, type Operation, type Work } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { secretList, secretPath, type Secret } from './locator';

const pathField: Field = {
	displayName: 'Path',
	name: 'path',
	type: 'string',
	kind: 'target',
	required: true,
	default: '',
	placeholder: 'e.g. webhooks/crm',
	description: "What a tool's Signing Secret names it by. All Spaces of an account share it.",
};

const valueField: Field = {
	displayName: 'Value',
	name: 'value',
	type: 'string',
	kind: 'setting',
	typeOptions: { password: true },
	required: true,
	default: '',
	hint: 'A value that is typed here is saved with the workflow',
};

const overwriteField: Field = {
	displayName: 'Overwrite',
	name: 'overwrite',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description:
		'Whether to replace the value of a secret that exists. The node cannot compare values, so it then writes on every run.',
};

/** Its own message for a number, as the usual one would show it. */
function secretValue(value: unknown): string {
	if (typeof value !== 'number') return upTo(65_536, trimmed)(value);
	throw new Problem('is a number, which may have lost digits', 'Keep it as text in your table');
}

const catalog: Catalog<Secret> = { list: secretList({}), nameOf: ({ path }) => path };

export const upsert: Operation = {
	resource: 'secret',
	entry: {
		name: 'Create or Update',
		value: 'upsert',
		action: 'Create or update secret',
		description: 'Create a new record, or update the current one if it already exists (upsert)',
	},
	fields: [pathField, valueField, overwriteField],
	isWithheldFromModel: true,
	async plan(run) {
		const written = new Set<string>();
		return await eachItem((item) => workFor(item, written))(run);
	},
};

/** @param written The IDs of the secrets that an earlier item has stored. */
function workFor(item: Item, written: Set<string>): Work {
	const { values, client } = item;
	const path = values.read(pathField, secretPath);
	const value = values.read(valueField, secretValue);
	const overwrites = values.read(overwriteField, flag);
	// It has no `sends`, which would put a hash of the value in the retry record.
	return {
		...sharedByItems(item, catalog, path, [value, overwrites]),
		async run(progress) {
			const request = { body: { path, type: 'value', value }, holdsSecret: true };
			const { found, isNew } = await findOrCreate(client, catalog, path, request, progress);
			if (found.type !== 'value') throw notAValue(found);
			const replaces = !isNew && overwrites && !written.has(found.id);
			const { id, type, version } = replaces
				? await replace(client, found, value, progress)
				: found;
			written.add(id);
			const action = isNew ? 'created' : replaces ? 'updated' : 'kept';
			// Only these fields, whatever else a server repeats.
			return { json: { action, secret: { id, path, type, version } } };
		},
	};
}

async function replace(
	client: Client,
	secret: Secret,
	value: string,
	progress: Progress,
): Promise<Secret> {
	if (progress.resultId === secret.id) return secret;
	const { path, isEntry } = catalog.list;
	const request = { path: `${path}/${secret.id}`, body: { value }, holdsSecret: true };
	return await client.write({ ...request, method: 'PATCH' }, isEntry, progress);
}

const notAValue = ({ path, type }: Secret): Problem =>
	new Problem(`The secret ${quote(path)} is a ${type}, and not a value`, "Choose another 'Path'");
