import assert from 'node:assert/strict';

import type { Json } from '../../../harness/stand-in/state';
import type { Account } from '../account';
import type { Check } from '../check';

/** The node makes it, a second POST is refused, and the node finds it again. */
async function makeTwice(account: Account, form: Json, body: Json): Promise<void> {
	const path = `/v1/${form.resource}s`;
	const [first] = await account.node(form);
	account.deleteLater(`${path}/${first[form.resource].id}`);
	const again = await account.request('POST', path, { body });
	if (again.body.id) account.deleteLater(`${path}/${again.body.id}`);
	const [second] = await account.node(form);
	assert.deepEqual([again.statusCode, second[form.resource].id], [409, first[form.resource].id]);
}

export const accountChecks: Check[] = [
	{
		name: 'space-name',
		costsMoney: true,
		async run(account) {
			const name = account.newName();
			await makeTwice(account, { resource: 'space', operation: 'getOrCreate', name }, { name });
		},
	},
	{
		name: 'secret-path',
		async run(account) {
			const secret = { path: `${account.prefix}/key`, value: 'only a test' };
			const form = { resource: 'secret', operation: 'upsert', ...secret };
			await makeTwice(account, form, { ...secret, type: 'value' });
			await assert.doesNotReject(account.node({ ...form, overwrite: true }));
		},
	},
];
