import { Editor } from '../../harness/n8n/browser';
import { until } from '../../harness/n8n/service';
import { API_KEY } from '../../harness/stand-in';
import { LOGIN, TestN8n } from '../../harness/testN8n';
import { byName, HOOK_URL, SOURCE } from '../../harness/parameters';
import { chain, manualTrigger, node } from '../../harness/workflows';

const n8n = new TestN8n();
let editor: Editor;

beforeAll(async () => {
	await n8n.start();
	editor = await Editor.open(n8n.editor.url, LOGIN);
});
afterAll(async () => {
	await editor?.close();
	await n8n.stop();
});

async function openNode(parameters) {
	await editor.openWorkflow(
		await n8n.add(chain(manualTrigger(), node('BCTRL', 'bctrl', parameters))),
	);
	await editor.openNode('BCTRL');
}

const type = async (name: string, text: string, position = 0) =>
	await editor.field(name).nth(position).locator('input, textarea').last().fill(text);

const outputShows = async (text: string) =>
	await editor.find('output-panel').getByText(text).first().waitFor();

async function pickTool(name: string) {
	await editor.find('resource-locator-tool').locator('[data-test-id=rlc-input]').click();
	await editor.find('rlc-item').filter({ hasText: name }).click();
}

test('a new user finds the node, and creates a tool from the field list', async () => {
	await editor.openWorkflow(await n8n.add(chain(manualTrigger())));
	await editor.find('canvas-handle-plus').click();
	await editor.find('node-creator-search-bar').fill('BCTRL');
	const rows = editor.find('item-iterator-item');
	await rows.filter({ hasText: 'BCTRL Tool Trigger' }).waitFor();
	await rows.filter({ hasText: 'Provision and call tools' }).click();
	await editor.page.getByText('Create tool', { exact: true }).click();

	await type('name', 'crm.lookup');
	await type('url', HOOK_URL);
	await editor.find('fixed-collection-inputFields').getByText('Add Field').click();
	await type('name', 'email', 1);
	await editor.field('required').locator('[role=switch], .el-switch').first().click();
	await editor.runNode();
	await outputShows('tool_u');

	expect(n8n.api.stored('crm.lookup')[0].tool.inputSchema).toEqual({
		type: 'object',
		properties: { email: { type: 'string' } },
		required: ['email'],
	});
});

test('a credential is added and tested', async () => {
	await editor.page.goto('/home/credentials/create');
	await editor.find('new-credential-type-select').locator('input').fill('BCTRL');
	await editor.page.getByRole('option', { name: 'BCTRL API' }).click();
	await editor.find('new-credential-type-button').click();
	const dialog = editor.find('editCredential-modal');
	await type('baseUrl', n8n.api.url);

	for (const [key, verdict] of [
		['wrong-key', 'Couldn’t connect with these settings'],
		[API_KEY, 'Connection tested successfully'],
	]) {
		await type('apiKey', key);
		await dialog.getByRole('button', { name: 'Save' }).click();
		await dialog.getByText(verdict).waitFor();
	}
	expect(n8n.api.requests.at(-1)).toMatchObject({ path: '/v1/auth/whoami', status: 200 });
});

test('the mapper follows the picked tool, and sends only what was touched', async () => {
	const properties = {
		sku: { type: 'string', description: 'The article' },
		size: { enum: ['small', 'large'], default: 'small' },
		count: { type: 'integer' },
		gift: { type: 'boolean' },
		note: { type: 'string', default: 'none' },
	};
	n8n.api.seed('shop.order', { inputSchema: { properties, required: ['sku', 'size', 'count'] } });
	n8n.api.calls.behaviours.set('shop.order', () => 'Order placed');
	await openNode({ operation: 'call' });
	const form = editor.find('mapping-fields-container');

	await pickTool('human.request');
	await form.getByText('prompt').waitFor();
	await pickTool('shop.order');
	await form.getByText('sku – The article').waitFor();
	await form.locator('[data-test-id*=sku] input').fill('A-1');
	await form.locator('[data-test-id*=count] input').fill('0');
	await form.locator('[data-test-id*=count] input').blur();
	await editor.page.waitForTimeout(500);
	await editor.runNode();
	await outputShows('Order placed');

	expect(Object.values(n8n.api.state.calls).map(({ input }) => input)).toEqual([
		{ sku: 'A-1', size: 'small', count: 0 },
	]);
});

test('pasted source reaches BCTRL byte for byte', async () => {
	await openNode({ name: 'code.pasted', implementationType: 'code' });
	await editor.field('source').locator('.cm-content').click();
	await editor.page.keyboard.insertText(SOURCE);
	await editor.page.waitForTimeout(1000);
	await editor.runNode();
	expect((await until('the tool', () => n8n.api.stored('code.pasted')[0])).source).toBe(SOURCE);
});

test('an error says what is wrong and what to do', async () => {
	await openNode({ name: 'Weather Report', url: HOOK_URL });
	await editor.runNode();
	expect(await editor.find('node-error-message').innerText()).toContain(
		`'Name' cannot be "Weather Report"`,
	);
	expect(await editor.find('node-error-description').innerText()).toContain('Try "weather_report"');
});

test('each form opens with its own fields, in order', async () => {
	const definition = (...own) => [
		'Define Tool Using',
		'Name',
		'Description',
		'Type',
		...own,
		'Additional Fields',
	];
	const schemas = ['Describe Input As', 'Input Fields', 'Describe Output As'];
	const forms: Array<[object, string[]]> = [
		[{}, definition('URL', ...schemas)],
		[{ implementationType: 'code' }, definition('Source', ...schemas)],
		[{ operation: 'upsert', implementationType: 'workflow' }, definition('Turn ID')],
		[{ operation: 'upsert', definitionMode: 'json' }, ['Define Tool Using', 'Definition']],
		[{ operation: 'get' }, ['Tool', 'Simplify']],
		[{ operation: 'getAll' }, ['Return All', 'Limit', 'Simplify', 'Filters']],
		[{ operation: 'update' }, ['Tool', 'Update Fields']],
		[{ operation: 'delete' }, ['Tool']],
		[
			{ operation: 'call', tool: byName('a.b'), inputMode: 'json' },
			['Tool', 'Input Mode', 'Input'],
		],
		[{ resource: 'toolCall' }, ['Tool Call ID']],
		[{ resource: 'toolCall', operation: 'getAll' }, ['Return All', 'Limit', 'Filters']],
		[{ resource: 'toolCall', operation: 'cancel' }, ['Tool Call ID']],
		[{ resource: 'toolCall', operation: 'respond' }, ['Tool Call ID', 'Answer']],
	];
	const nodes = forms.map(([parameters], index) => ({
		...node(`Form ${index}`, 'bctrl', parameters),
		position: [(index % 5) * 220, Math.floor(index / 5) * 200],
	}));
	await editor.openWorkflow(await n8n.add({ name: 'Forms', nodes, connections: {} }));

	for (const [index, [, labels]] of forms.entries()) {
		await editor.openNode(`Form ${index}`);
		await editor.find('node-parameters').getByText('Options', { exact: true }).waitFor();
		const shown = await editor
			.find('node-parameters')
			.locator('label.n8n-input-label:visible')
			.allInnerTexts();
		expect(shown.map((label) => label.split('\n')[0].trim())).toEqual([
			'Credential',
			'Resource',
			'Operation',
			'Space',
			...labels,
			'Options',
		]);
		await editor.closeNode();
	}
});
