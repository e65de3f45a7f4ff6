import { until } from '../../harness/n8n/service';
import { callWithJson } from '../../harness/parameters';
import { TestN8n } from '../../harness/testN8n';
import { reply } from '../../harness/workflows';
import { useEditor } from '../support/editor';
import { graph } from '../support/graph';
import { toolTrigger } from '../support/serving';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());
const editor = useEditor(n8n);

async function choose(name: string, option: string) {
	await editor.field(name).click();
	await editor.page.getByRole('option').filter({ hasText: option }).click();
}

const row = (text: string) => editor.find('item-iterator-item').filter({ hasText: text }).first();

async function searchOnEmptyCanvas(text: string) {
	await editor.openWorkflow();
	await editor.find('canvas-plus-button').click();
	await editor.find('node-creator-search-bar').fill(text);
}

test.each(['BCTRL Trigger', 'BCTRL event'])(
	'a search for "%s" leads to the events',
	async (text) => {
		await searchOnEmptyCanvas(text);
		await row('BCTRL events').waitFor();
		await row('BCTRL events').click();
		await editor.page.getByText('On task awaiting input').click();

		expect(await editor.find('node-parameters').innerText()).toMatch(
			/None of these is confirmed.*starts itself again/s,
		);
	},
);

test('a tool is built from an empty canvas, tried with a sample and with a call, and published', async () => {
	await searchOnEmptyCanvas('BCTRL');
	await row('BCTRL Tool Trigger').click();
	await editor.page.getByText('Add to workflow').click();
	await editor.type('name', 'city.greet');
	await editor.find('fixed-collection-inputFields').getByText('Add Field').click();
	await editor.type('name', 'city', 1);
	await editor.find('node-parameters').getByText('call the test copy').waitFor();

	await choose('testWith', 'Sample Input');
	await editor.runUntil('Sample city');
	expect(await editor.find('output-panel').innerText()).not.toContain('filled by AI');
	await editor.closeNode();

	await editor.find('canvas-handle-plus').click();
	await editor.find('node-creator-search-bar').fill('Edit Fields');
	await row('Edit Fields').click();
	const input = editor.find('run-data-schema-item').getByText('city', { exact: true });
	const target = editor.find('assignment-collection-drop-area');
	await input.hover();
	await editor.page.mouse.down();
	const { x, y, width, height } = (await target.boundingBox())!;
	await editor.page.mouse.move(x + width / 2, y + height / 2, { steps: 10 });
	await editor.page.mouse.up();
	await editor.find('assignment').getByText('$json.city').waitFor();
	await editor.closeNode();

	await editor.openNode('BCTRL Tool Trigger');
	await choose('testWith', 'A Call From BCTRL');
	await editor.runNode();
	const copy = await until('the test copy', () =>
		Object.values(n8n.api.state.tools).find(({ tool }) => tool.name.startsWith('city.greet.test-')),
	);
	await editor.find('node-execute-button').getByText('Stop Listening').waitFor();
	expect(await editor.page.getByText('create an event').count()).toBe(0);
	await n8n.runNode(callWithJson(copy.tool.name), [{ city: 'Porto' }]);
	await editor.outputShows('Porto');
	await editor.closeNode();

	await editor.find('workflow-open-publish-modal-button').click();
	await editor.find('workflow-publish-button').click();
	await until('the tool', () => n8n.api.stored('city.greet')[0]);
	const run = await n8n.runNode(callWithJson('city.greet'), [{ city: 'Faro' }]);
	expect(run.output('BCTRL')).toMatchObject([{ result: { city: 'Faro' } }]);
});

test('a test of a workflow that needs Result Node says so in the editor', async () => {
	const nodes = [
		toolTrigger('two.ends', { testWith: 'sample' }),
		reply('{}'),
		{ ...reply('{}'), name: 'Log' },
	];
	await editor.openWorkflow(await n8n.add(graph(nodes, 'Trigger>Reply', 'Trigger>Log')));
	await editor.find('execute-workflow-button').click();

	expect(await editor.page.locator('.el-notification').first().innerText()).toMatch(
		/"Reply" and "Log".*'Result Node'/s,
	);
});
