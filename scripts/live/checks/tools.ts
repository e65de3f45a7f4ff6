import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';

import { byId, byName, HOOK_URL, SOURCE } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import type { Account, Answer } from '../account';
import { Skip, type Check } from '../check';

const webhook = { type: 'webhook', url: HOOK_URL };

const bodyFor = (name: string) => ({
	name,
	implementation: webhook,
	inputSchema: {},
	outputSchema: {},
});

const inSpaceOf = ({ spaceId }: Json) => ({ 'BCTRL-Space': spaceId });

async function patch(account: Account, tool: Json, changes: Json): Promise<Answer> {
	const body = { currentRevisionId: tool.currentRevisionId, ...changes };
	return await account.request('PATCH', `/v1/tools/${tool.id}`, { body, headers: inSpaceOf(tool) });
}

const isRefusal = ({ statusCode }: Answer) => statusCode >= 400 && statusCode < 500;

export const toolChecks: Check[] = [
	{
		name: 'update-resets',
		async run(account) {
			const tool = await account.newTool({ additionalFields: { timeoutMs: 5000 } });
			const { body } = await patch(account, tool, {
				implementation: { ...webhook, authSecret: null },
			});
			assert.deepEqual(body.implementation, { ...webhook, timeoutMs: 30_000, authSecret: null });
		},
	},
	{
		name: 'conflicts',
		async run(account) {
			const tool = await account.newTool();
			await account.node({
				operation: 'update',
				tool: byId(tool.id),
				updateFields: { description: 'New' },
			});
			const stale = await patch(account, tool, { description: 'Stale' });
			const taken = await account.request('POST', '/v1/tools', {
				body: bodyFor(tool.name),
				headers: inSpaceOf(tool),
			});
			assert.deepEqual([stale.statusCode, taken.statusCode], [409, 409]);
		},
	},
	{
		name: 'fixed-type',
		async run(account) {
			const answer = await patch(account, await account.newTool(), {
				implementation: { type: 'code', source: SOURCE },
			});
			assert.ok(isRefusal(answer), `A change of type was answered with ${answer.statusCode}`);
		},
	},
	{
		name: 'space-header',
		async run(account) {
			const tool = await account.newTool();
			const { body } = await account.request('GET', '/v1/spaces');
			const other = body.data.find(
				({ id, status }: Json) => id !== tool.spaceId && status === 'active',
			);
			if (!other) throw new Skip('This needs a second Space, which it only reads');
			const space = byId(other.id);
			const listed = await account.node({
				operation: 'getAll',
				space,
				filters: { nameContains: account.prefix },
			});
			assert.deepEqual(listed, []);
			await assert.rejects(
				account.node({ operation: 'get', space, tool: byName(tool.name) }),
				/no tool named/,
			);
		},
	},
	{
		name: 'id-without-space',
		async run(account) {
			const { id } = await account.newTool();
			assert.equal((await account.request('GET', `/v1/tools/${id}`)).statusCode, 200);
		},
	},
	{
		name: 'list-order',
		async run(account) {
			const made = [await account.newTool(), await account.newTool()];
			const all = await account.node({ operation: 'getAll', returnAll: true });
			assert.ok(
				all.some(({ name }) => name === 'human.request'),
				'The list has no built-in tool',
			);
			const custom = (tools: Json[]) => tools.filter(({ spaceId }) => spaceId).map(({ id }) => id);
			const { body } = await account.request('GET', '/v1/tools?limit=200&order=asc', {
				headers: inSpaceOf(made[0]),
			});
			const oldest = custom(body.data);
			assert.deepEqual(custom(all).reverse().slice(0, oldest.length), oldest);
		},
	},
	{
		name: 'list-is-whole',
		async run(account) {
			const { id, name } = await account.newTool({ inputFields: { field: [{ name: 'city' }] } });
			const listed = await account.node({ operation: 'getAll', filters: { nameContains: name } });
			assert.deepEqual(
				listed.filter((tool) => tool.id === id),
				await account.node({ operation: 'get', tool: byId(id) }),
			);
		},
	},
	{
		name: 'replay',
		async run(account) {
			const headers = { ...inSpaceOf(await account.newTool()), 'Idempotency-Key': randomUUID() };
			const create = async (body: Json) =>
				await account.request('POST', '/v1/tools', { body, headers });
			const body = bodyFor(account.newName());
			const [first, second] = [await create(body), await create(body)];
			assert.deepEqual([second.statusCode, second.body.id], [201, first.body.id]);
			assert.match(
				String((await create(bodyFor(account.newName()))).body.error?.code),
				/^idempotency/,
			);
		},
	},
	{
		name: 'replayed-refusal',
		async run(account) {
			const tool = await account.newTool();
			const sent = {
				body: bodyFor(tool.name),
				headers: { ...inSpaceOf(tool), 'Idempotency-Key': randomUUID() },
			};
			await account.request('POST', '/v1/tools', sent);
			await account.node({ operation: 'delete', tool: byId(tool.id) });
			const { statusCode, headers, body } = await account.request('POST', '/v1/tools', sent);
			// A server that stores no refusals gives a fresh answer, which serves as well.
			if (statusCode !== 201) assert.notEqual(body.error.requestId, headers['bctrl-request-id']);
		},
	},
	{
		name: 'schema-kept',
		async run(account) {
			const inputSchema = JSON.stringify({
				$schema: 'https://json-schema.org/draft/2020-12/schema',
				type: 'object',
				properties: { size: { $ref: '#/$defs/size', description: 'Größe' } },
				$defs: { size: { enum: [1, 'large'], default: 1 } },
				'x-own': true,
			});
			const form = {
				name: account.newName(),
				url: HOOK_URL,
				inputSchemaType: 'jsonSchema',
				inputSchema,
			};
			await account.newTool(form);
			const [{ changes }] = await account.node({ operation: 'sync', ...form });
			assert.deepEqual(changes, {});
		},
	},
];
