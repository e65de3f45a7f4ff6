import assert from 'node:assert/strict';

import { byId } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import { builtIn } from '../../../harness/workflows';
import type { Account } from '../account';
import type { Check } from '../check';

/** The most that one task may cost, in cents. */
const BUDGET = 50;

async function recommendedModel(account: Account): Promise<string> {
	const { body: models } = await account.request('GET', '/v1/ai/models');
	const model = models.data?.find(({ status }: Json) => status === 'recommended')?.id;
	if (!model) throw new Error('BCTRL recommends no model for an Agent');
	return model;
}

async function newAgent(account: Account, settings: Json = {}): Promise<Json> {
	const { body: agent } = await account.request('POST', '/v1/agents', {
		body: {
			name: account.newName(),
			model: await recommendedModel(account),
			requireApprovalForPromotion: false,
			scope: { budgetUsd: BUDGET },
			...settings,
		},
	});
	if (!agent.id) throw new Error(agent.error?.message);
	account.deleteLater(`/v1/agents/${agent.id}`);
	return agent;
}

const setTools = ({ id }: Json, tools: Json[]) => ({
	resource: 'agent',
	operation: 'setTools',
	agent: byId(id),
	toolAction: 'replace',
	tools: tools.map(({ name }) => name),
});

export const agentChecks: Check[] = [
	{
		name: 'agent-update',
		async run(account) {
			const agent = await newAgent(account);
			for (const tool of [await account.newTool(), await account.newTool()]) {
				const setting = account.node(setTools(agent, [tool]));
				await assert.doesNotReject(setting);
				const [{ action, agent: after }] = await setting;
				assert.deepEqual([action, after.version.tools.length], ['promoted', 1]);
			}
		},
	},
	{
		name: 'agent-settings',
		async run(account) {
			const model = byId(await recommendedModel(account));
			const form = { resource: 'agent', operation: 'upsert', name: account.newName(), model };
			const save = async (instructions: string) =>
				(await account.node({ ...form, instructions, requireApproval: false }))[0];
			const { agent } = await save('One');
			account.deleteLater(`/v1/agents/${agent.id}`);
			const again = await account.request('POST', '/v1/agents', {
				body: { name: form.name, model: model.value },
			});
			if (again.body.id) account.deleteLater(`/v1/agents/${again.body.id}`);
			assert.deepEqual(
				[again.statusCode, (await save('One')).action, (await save('Two')).action],
				[409, 'unchanged', 'promoted'],
			);
		},
	},
	{
		name: 'rollback',
		async run(account) {
			const made = await newAgent(account);
			await account.node(setTools(made, [await account.newTool()]));
			const form = { resource: 'agent', agent: byId(made.id) };
			const promoting = account.node({ ...form, operation: 'promote', version: 1 });
			await assert.doesNotReject(promoting);
			const [{ agent }] = await promoting;
			const remove = async () => (await account.node({ ...form, operation: 'delete' }))[0].deleted;
			assert.deepEqual(
				[agent.promotedVersion, agent.latestVersion, await remove(), await remove()],
				[1, 2, true, false],
			);
		},
	},
	{
		name: 'approval',
		async run(account) {
			const agent = await newAgent(account, { requireApprovalForPromotion: true });
			const form = setTools(agent, [await account.newTool()]);
			await assert.rejects(account.node(form), /which needs approval/);
			await assert.doesNotReject(account.node({ ...form, options: { approve: true } }));
		},
	},
	{
		name: 'task-result',
		costsMoney: true,
		async run(account) {
			const run = {
				resource: 'task',
				operation: 'run',
				agent: byId((await newAgent(account)).id),
				instruction:
					'Without a browser, attach a text file that says hello, and answer with done set to true.',
				outputSchemaType: 'example',
				outputExample: '{ "done": true }',
				options: { downloadFiles: false, timeoutSeconds: 240 },
			};
			// Also when Run fails, as it does for a result that does not fit.
			const deleteFilesLater = async () => {
				const list = { resource: 'task', operation: 'getAll', filters: { agent: run.agent } };
				for (const { task } of await account.node(list)) {
					for (const { fileId } of task.artifacts) account.deleteLater(`/v1/files/${fileId}`);
				}
			};
			const [{ task }] = await account
				.node(run)
				.catch((error: Error) => {
					assert.doesNotMatch(error.message, /not as described/, error.message);
					throw error;
				})
				.finally(deleteFilesLater);
			await assert.doesNotReject(
				account.node({ resource: 'task', operation: 'get', taskId: byId(task.id) }),
			);
			const [from, to] = [-500, 500].map((ms) =>
				new Date(Date.parse(task.createdAt) + ms).toISOString(),
			);
			const filters = { agent: run.agent, from, to };
			assert.equal(
				(await account.node({ resource: 'task', operation: 'getAll', filters })).length,
				1,
			);
		},
	},
	{
		name: 'upload',
		async run(account) {
			const fileName = 'Übersicht.txt';
			const file = builtIn('File', 'convertToFile', 1.1, {
				operation: 'toText',
				sourceProperty: 'text',
				options: { fileName },
			});
			const upload = {
				resource: 'file',
				operation: 'upload',
				options: { path: `${account.prefix}/a.txt` },
			};
			async function send(): Promise<Json> {
				const [{ json }] = await account.items([file, upload], [{ text: 'é' }]);
				account.deleteLater(`/v1/files/${json.file.id}`);
				return json.file;
			}
			const { id, filename, contentType, sizeBytes } = await send();
			assert.deepEqual(
				[filename, contentType.split(';')[0], sizeBytes],
				[fileName, 'text/plain', 2],
			);
			await assert.doesNotReject(
				account.node({ resource: 'file', operation: 'download', fileId: byId(id) }),
			);
			await assert.rejects(send(), /storage_file\.path_exists/);
		},
	},
];
