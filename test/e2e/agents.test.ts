import { randomBytes } from 'node:crypto';

import { byName } from '../../harness/parameters';
import { TestN8n } from '../../harness/testN8n';
import { chain, manualTrigger, node } from '../../harness/workflows';
import { useEditor } from '../support/editor';
import { testFileRoundTrip } from '../support/fileRoundTrip';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

testFileRoundTrip(n8n, 'filesystem-v2');

describe('in the editor', () => {
	const editor = useEditor(n8n);

	async function open(parameters) {
		const id = await n8n.add(chain(manualTrigger(), node('BCTRL', 'bctrl', parameters)));
		await editor.openWorkflow(id);
		await editor.openNode('BCTRL');
	}

	test('an Agent and its tools are picked, and a task gives a file', async () => {
		const { agent } = n8n.api.agents.create('Sales assistant', n8n.api.space());
		const tool = n8n.api.seed('crm.lookup');
		n8n.api.calls.behaviours.set('crm.lookup', () => ({ customer: 'Ana' }));

		await editor.loading('options', async () => await open({ resource: 'agent' }));
		await editor.pick('agent', 'Sales assistant');
		await editor.field('tools').click();
		await editor.page.getByRole('option', { name: 'crm.lookup' }).click();
		await editor.field('tools').locator('.el-tag').getByText('crm.lookup').waitFor();
		await editor.runUntil(agent.id);
		expect(agent.version.tools).toEqual([tool.id]);

		await open({ resource: 'task', instruction: 'Find the customer' });
		await editor.pick('agent', 'Sales assistant');
		await editor.runUntil('report.md');

		await open({ resource: 'task', operation: 'get' });
		await editor.pick('taskId', 'succeeded: Find the customer');
		await editor.runUntil('report.md');
	});

	test('the chosen Agent and tools outlast an expression in Space', async () => {
		const { agent } = n8n.api.agents.create('Staged', n8n.api.space('staging'));
		const tool = n8n.api.seed('staged.tool', {}, 'staging');
		await open({
			resource: 'agent',
			space: byName("={{ $('Start').item.json.space ?? 'staging' }}"),
			agent: byName('Staged'),
			tools: ['staged.tool'],
		});
		await editor.runUntil(agent.id);
		await editor.loading('options', async () => {
			await editor.closeNode();
			await editor.openNode('BCTRL');
		});
		expect(agent.version.tools).toEqual([tool.id]);
		expect(await editor.field('tools').innerText()).toContain('staged.tool');
		const name = editor.find('resource-locator-agent').locator('[data-test-id=rlc-input]');
		expect(await name.inputValue()).toBe('Staged');
	});

	test('a file is picked and downloaded', async () => {
		n8n.api.files.add({ filename: 'março.pdf', bytes: randomBytes(1000) }, n8n.api.space());
		await open({ resource: 'file' });
		await editor.pick('fileId', 'uploads/março.pdf');
		await editor.runUntil('1 kB');
	});
});
