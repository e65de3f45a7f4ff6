import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';

import { byId, callWithJson } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import type { Account } from '../account';
import { Skip, type Check } from '../check';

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

const saveSpace = (name: string, options = {}) => ({
	resource: 'space',
	operation: 'getOrCreate',
	name,
	options,
});

const deleteSpace = ({ id }: Json) => ({
	resource: 'space',
	operation: 'delete',
	space: byId(id),
	withContents: true,
});

async function newSpace(account: Account, options = {}): Promise<Json> {
	const [{ space }] = await account.node(saveSpace(account.newName(), options));
	account.removeLater(
		`the Space ${space.name}`,
		async () => await account.node(deleteSpace(space)),
	);
	return space;
}

/** A failure of the node means that the row does not hold. */
async function outputOf(account: Account, form: Json): Promise<Json> {
	const running = account.node(form);
	await assert.doesNotReject(running);
	return (await running)[0];
}

/** BCTRL may keep the tools of a deleted Space. */
async function toolIn(account: Account, { id }: Json, form = {}): Promise<Json> {
	const tool = await account.newTool({ space: byId(id), ...form });
	account.removeLater(`the tool ${tool.name}`, async () => {
		await account.request('DELETE', `/v1/tools/${tool.id}`, { headers: { 'BCTRL-Space': id } });
	});
	return tool;
}

export const accountChecks: Check[] = [
	{
		name: 'allowed-secrets',
		costsMoney: true,
		needsWebhookUrl: true,
		async run(account, recorder) {
			const paths = ['own', 'other'].map((each) => `${account.prefix}/${each}`);
			const options = { allowedSecrets: paths[0] };
			const space = await newSpace(account, options);
			const reached: boolean[] = [];
			for (const path of paths) {
				const [{ secret }] = await account.node({
					resource: 'secret',
					operation: 'upsert',
					path,
					value: 'only a test',
				});
				account.deleteLater(`/v1/secrets/${secret.id}`);
				const webhookId = randomUUID();
				const { name } = await toolIn(account, space, {
					url: new URL(`webhook/${webhookId}/webhook`, account.publicUrl).href,
					additionalFields: { authSecret: byId(path) },
				});
				// No workflow answers, so the call fails either way.
				await account.node(callWithJson(name, { space: byId(space.id) })).catch(() => {});
				reached.push(recorder.receivedBy({ webhookId }).length > 0);
			}
			const { action } = await outputOf(account, saveSpace(space.name, options));
			assert.deepEqual([reached, action], [[true, false], 'unchanged']);
		},
	},
	{
		name: 'space-update',
		costsMoney: true,
		async run(account) {
			const { id, name, expireAfterIdleDays } = await newSpace(account);
			console.log(`A new Space has expireAfterIdleDays ${expireAfterIdleDays}`);
			const network = { deny: ['denied.invalid'] };
			await account.request('PATCH', `/v1/spaces/${id}`, { body: { environment: { network } } });
			const form = saveSpace(name, { allowedSecrets: account.prefix, monthlyLimit: 1.15 });
			const [first, second] = [await outputOf(account, form), await outputOf(account, form)];
			const { body: cap } = await account.request('GET', `/v1/spaces/${id}/spending-cap`);
			assert.deepEqual(
				[first.space.environment.network?.deny, cap.amount, second.action],
				[network.deny, 115, 'unchanged'],
			);
		},
	},
	{
		name: 'space-delete',
		costsMoney: true,
		async run(account) {
			const space = await newSpace(account);
			const [first, second] = [
				await outputOf(account, deleteSpace(space)),
				await outputOf(account, deleteSpace(space)),
			];
			const headers = { 'BCTRL-Space': space.id };
			const { statusCode } = await account.request('GET', '/v1/tools', { headers });
			assert.deepEqual([first.deleted, second.deleted, statusCode >= 400], [true, false, true]);
		},
	},
	{
		name: 'subaccount',
		costsMoney: true,
		async run(account) {
			const name = account.newName();
			const externalId = name;
			const save = (options: Json) => ({
				resource: 'subaccount',
				operation: 'getOrCreate',
				name,
				options: { externalId, ...options },
			});
			const archive = (id: string) => ({
				resource: 'subaccount',
				operation: 'archive',
				subaccount: byId(id),
			});
			async function statusOfCreate(body: Json): Promise<number> {
				const answer = await account.request('POST', '/v1/subaccounts', { body });
				const { id } = answer.body;
				if (id)
					account.removeLater(`the subaccount ${id}`, async () => await account.node(archive(id)));
				return answer.statusCode;
			}
			const first = await statusOfCreate({
				name,
				externalId,
				limits: { maxActiveRuns: 1, maxSpaces: 2 },
			});
			if ([402, 403].includes(first)) throw new Skip('This key cannot make a subaccount');
			const taken = [
				await statusOfCreate({ name }),
				await statusOfCreate({ name: account.newName(), externalId }),
			];
			const { subaccount } = await outputOf(account, save({ maxSpaces: '(none)' }));
			const limits = { maxActiveRuns: 1, maxSpaces: null, monthlyCreditLimit: null };
			assert.deepEqual([taken, subaccount.limits], [[409, 409], limits]);

			await outputOf(account, archive(subaccount.id));
			const { archived } = await outputOf(account, archive(subaccount.id));
			const headers = { 'BCTRL-Subaccount-Id': subaccount.id };
			const { statusCode } = await account.request('GET', '/v1/spaces', { headers });
			assert.deepEqual(
				[archived, statusCode >= 400, await statusOfCreate({ name })],
				[false, true, 409],
			);
		},
	},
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
