import { setting, toggle } from '../../form/fields';
import { flag, trimmed, upTo } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { findOrCreate, idsDone, sharedByItems, upsertEntry } from '../../run/byName';
import { eachItem, type Operation } from '../../run/operation';
import { pathField, secretList, secretPath, shown } from './locator';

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

export const upsert: Operation = {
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
