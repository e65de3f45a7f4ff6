import assert from 'node:assert/strict';

import { byName, callWithJson } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import type { Account } from '../account';
import type { Check } from '../check';

const SOURCE = 'export default async function () {\n\treturn { ok: true };\n}\n';

async function codeTool(account: Account, form: Json = {}): Promise<Json> {
	return await account.newTool({ implementationType: 'code', source: SOURCE, ...form });
}

/** Asks a question that nobody is to answer, and cancels it at the end. */
export async function ask(account: Account, options: Json): Promise<Json> {
	const question = {
		prompt: `A test by ${account.prefix}. It needs no answer.`,
		expiresInSeconds: 120,
	};
	const [{ call }] = await account.node(callWithJson('human.request', { options }), [question]);
	account.removeLater(`the question ${call.id}`, async () => {
		return await account.request('POST', `/v1/tool-calls/${call.id}/cancel`);
	});
	return call;
}

export const callChecks: Check[] = [
	{
		name: 'code-source',
		costsMoney: true,
		async run(account) {
			const { name } = await codeTool(account);
			await assert.doesNotReject(account.node(callWithJson(name)));
		},
	},
	{
		name: 'call-names-tool',
		costsMoney: true,
		async run(account) {
			const { name } = await codeTool(account);
			const [{ call }] = await account.node(callWithJson(name, { options: { wait: false } }));
			const listed = await account.node({
				resource: 'toolCall',
				operation: 'getAll',
				filters: { tool: byName(name) },
			});
			assert.deepEqual([call.tool, listed.map((each) => each.call.id)], [name, [call.id]]);
		},
	},
	{
		name: 'input-checked',
		costsMoney: true,
		async run(account) {
			const inputSchema = JSON.stringify({
				type: 'object',
				properties: { n: { type: 'number', nullable: true } },
			});
			const { name } = await codeTool(account, { inputSchemaType: 'jsonSchema', inputSchema });
			await assert.doesNotReject(account.node(callWithJson(name), [{ n: null }]));
			await assert.rejects(account.node(callWithJson(name), [{ n: 'text' }]));
		},
	},
	{
		name: 'question-ends-poll',
		costsMoney: true,
		async run(account) {
			const { id } = await ask(account, { wait: false });
			const askedAt = Date.now();
			const { body } = await account.request('GET', `/v1/tool-calls/${id}?wait=30`);
			assert.equal(body.status, 'awaiting_input');
			assert.ok(Date.now() - askedAt < 25_000, 'The poll sat out its wait');
		},
	},
];
