import { agentWorkflow, CHAT_MODELS } from '../../harness/agents';
import { until } from '../../harness/n8n/service';
import {
	byId,
	byName,
	callWithJson,
	HOOK_URL,
	locate,
	mapped,
	SOURCE,
} from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import { API_KEY } from '../../harness/stand-in';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node, reply } from '../../harness/workflows';
import { mapperFields } from '../../nodes/Bctrl/form/mapperFields';
import { useEditor } from '../support/editor';
import { brokenRules } from '../support/providerRules';

const n8n = new TestN8n();
let model: Awaited<ReturnType<typeof startScriptedModel>>;
beforeAll(async () => {
	await n8n.start();
	model = await startScriptedModel();
});
afterAll(async () => {
	model?.close();
	await n8n.stop();
});
const editor = useEditor(n8n);

let workflowId: string;

/** The node comes after one that gives `item`, so that expressions have no result until that has run. */
async function addNode(parameters, item = {}) {
	const nodes = [manualTrigger(), reply(JSON.stringify(item)), node('BCTRL', 'bctrl', parameters)];
	workflowId = await n8n.add(chain(...nodes));
}

async function reload() {
	await editor.openWorkflow(workflowId);
	await editor.openNode('BCTRL');
}

async function openNode(parameters) {
	await addNode(parameters);
	await reload();
}

/** The last node's parameters, once the editor has saved them so. */
const untilSaved = async (isExpected) =>
	await until('the editor to save', async () => {
		const { nodes } = await n8n.editor.request('GET', `/workflows/${workflowId}`);
		const { parameters } = nodes.at(-1);
		return isExpected(parameters) && parameters;
	});

test('a new user finds the node, and creates a tool from the field list', async () => {
	await editor.openWorkflow(await n8n.add(chain(manualTrigger())));
	await editor.find('canvas-handle-plus').click();
	await editor.find('node-creator-search-bar').fill('BCTRL');
	const rows = editor.find('item-iterator-item');
	await rows.filter({ hasText: 'BCTRL Tool Trigger' }).waitFor();
	await rows.filter({ hasText: 'Provision and call tools' }).click();
	await editor.page.getByText('Create tool', { exact: true }).click();

	await editor.type('name', 'crm.lookup');
	await editor.type('url', HOOK_URL);
	await editor.find('fixed-collection-inputFields').getByText('Add Field').click();
	await editor.type('name', 'email', 1);
	await editor.field('required').locator('[role=switch], .el-switch').first().click();
	await editor.runUntil('tool_u');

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
	await editor.type('baseUrl', n8n.api.url);

	for (const [key, verdict] of [
		['wrong-key', 'Couldn’t connect with these settings'],
		[API_KEY, 'Connection tested successfully'],
	]) {
		await editor.type('apiKey', key);
		await dialog.getByRole('button', { name: 'Save' }).click();
		await dialog.getByText(verdict).waitFor();
	}
	expect(n8n.api.requests.at(-1)).toMatchObject({ path: '/v1/auth/whoami', status: 200 });
});

describe("Call's form", () => {
	const text = { type: 'string' };
	const form = () => editor.find('mapping-fields-container');
	const box = (name: string) =>
		form().locator('.parameter-item', {
			has: editor.page.getByText(new RegExp(`^\\s*${name}\\b`)),
		});
	const tool = () => editor.find('resource-locator-tool');
	const lastInput = () => Object.values(n8n.api.state.calls).at(-1)?.input;

	function seed(name: string, inputSchema, space?: string) {
		n8n.api.calls.behaviours.set(name, () => `Ran ${name}`);
		n8n.api.seed(name, { inputSchema }, space);
		return mapperFields(inputSchema);
	}

	async function choose(name: string, option: string) {
		await box(name).locator('input').click();
		await editor.page.getByRole('option', { name: option }).click();
	}

	test('follows the picked tool, and sends what it shows', async () => {
		const properties = {
			sku: { ...text, description: 'The article number, as printed on its label' },
			size: { enum: ['small', 'large'], default: 'small' },
			count: { type: 'integer' },
			colors: { type: 'array', items: text },
			speed: {
				oneOf: [
					{ const: 1, title: 'Standard' },
					{ const: 2, title: 'Express' },
				],
			},
			address: { type: 'object', properties: { floor: { type: 'integer' } } },
			gift: { type: 'boolean' },
			dryRun: { type: 'boolean', default: true },
			limit: { type: 'integer' },
			note: { ...text, default: 'none' },
		};
		seed('shop.order', { properties, required: ['sku', 'size', 'count'] });
		await openNode({ operation: 'call' });

		await editor.pick('tool', 'human.request');
		await form().getByText('prompt').waitFor();
		await editor.pick('tool', 'shop.order');
		await form().getByText('sku – The article').waitFor();
		await form().locator('[data-test-id=action-toggle]').first().click();
		await editor.page.getByText('Add All Fields').click();
		await box('sku').locator('input').fill('A-1');
		await box('count').locator('input').fill('0');
		await box('colors').locator('input').fill('red, blue');
		await choose('speed', 'Express');
		await choose('gift', 'False');
		await untilSaved(({ input }) => Object.keys(input?.value ?? {}).length === 6);

		await reload();
		const shown = async (name) => await box(name).locator('input').inputValue();
		await form().waitFor();
		expect(await Promise.all(['speed', 'gift', 'dryRun', 'limit', 'note'].map(shown))).toEqual([
			'Express',
			'False',
			'',
			'',
			'',
		]);
		expect(await box('prompt').count()).toBe(0);
		await editor.runUntil('Ran shop.order');
		expect(lastInput()).toEqual({
			sku: 'A-1',
			size: 'small',
			count: 0,
			colors: ['red', 'blue'],
			speed: 2,
			gift: false,
		});
	});

	test.each([
		['Space', { space: byId('={{ $json.space }}'), tool: byName('mail.one') }],
		['Tool', { space: byId('staging'), tool: byName('={{ $json.tool }}') }],
	])('keeps its values when %s is an expression', async (which, parameters) => {
		const name = which === 'Tool' ? 'mail.two' : 'mail.one';
		const schema = seed(name, { properties: { to: text }, required: ['to'] }, 'staging');
		const input = { ...mapped({ to: 'ana' }), schema };
		await addNode({ operation: 'call', ...parameters, input }, { space: 'staging', tool: name });

		await editor.loading('resource-mapper-fields', reload);
		await editor.closeNode();
		await editor.openNode('BCTRL');
		await editor.runUntil(`Ran ${name}`);
		expect(lastInput()).toEqual({ to: 'ana' });

		await box('to').locator('input').fill('bo');
		expect(await untilSaved((saved) => saved.input.value?.to === 'bo')).toMatchObject(parameters);
	});

	test("follows another tool although a field is an expression, and never sends it the first one's value", async () => {
		const properties = { subject: text, to: text, cc: text, tone: { ...text, default: 'kind' } };
		const schema = seed('note.old', { properties, required: Object.keys(properties) });
		seed('note.new', { properties: { to: text, body: text }, required: ['body'] });
		seed('note.none', { properties: {} });
		const value = { subject: "={{ $('Reply').item.json.subject }}", to: 'ana', tone: 'kind' };
		await addNode(
			{ operation: 'call', tool: locate('list', 'note.old'), input: { ...mapped(value), schema } },
			{ subject: 'Hi' },
		);
		await reload();
		await editor.pick('tool', 'note.none');
		await form().getByText('to (not in this tool)').waitFor();
		await editor.pick('tool', 'note.new');
		await box('body').locator('input').fill('Hello');
		await untilSaved(({ input }) => input.value.body);

		await reload();
		await form().getByText('subject (not in this tool)').waitFor();
		expect(await form().locator('.parameter-item').count()).toBe(4);
		await editor.runUntil('has a value for "subject", which is not a field of "note.new"');
		await editor.find('remove-field-button-subject').click();
		await editor.find('remove-field-button-tone').click();
		await editor.runUntil('Ran note.new');
		expect(lastInput()).toEqual({ to: 'ana', body: 'Hello' });
	});

	test('comes for a picked or typed tool, although Page URL is an expression', async () => {
		seed('page.none', { properties: {} });
		await openNode({ operation: 'call', options: { pageUrl: '={{ $json.url }}' } });
		await editor.find('empty-fields-notice').getByText('Choose a tool').waitFor();
		await editor.pick('tool', 'page.none');
		await editor.find('empty-fields-notice').getByText('names no input fields').waitFor();
		await editor.pick('tool', 'stagehand.extract');
		await box('instruction').waitFor();
		expect(await form().locator('.parameter-item').count()).toBe(1);
		await untilSaved(({ input }) => input?.schema[0].id === 'instruction');

		await reload();
		await tool().locator('[data-test-id=rlc-mode-selector]').click();
		await editor.page.getByRole('option', { name: 'By Name' }).filter({ visible: true }).click();
		await tool().locator('[data-test-id=rlc-input]').fill('human.req');
		await editor.find('empty-fields-notice').getByText('human.req').waitFor();
		await tool().locator('[data-test-id=rlc-input]').fill('human.request');
		await box('prompt').waitFor();
	});

	test('keeps what was typed when Tool becomes an expression, and in both Input Modes', async () => {
		const schema = seed('mail.kept', {
			properties: { to: text, cc: text },
			required: ['to'],
		});
		const value = { to: 'ana', cc: 'bo' };
		const inputJson = '{"to":"cy"}';
		const setMode = async (name: string) => {
			await editor.field('inputMode').locator('input').click();
			await editor.page.getByRole('option', { name }).click();
		};
		await addNode({
			operation: 'call',
			tool: byName('mail.kept'),
			input: { ...mapped(value), schema: schema.map((field) => ({ ...field, removed: false })) },
		});
		await editor.loading('resource-mapper-fields', reload);
		await tool().hover();
		await editor.find('radio-button-expression').nth(1).click();
		await untilSaved((saved) => saved.input.schema.at(-1).displayName.startsWith('%3Dmail.kept'));
		await editor.find('node-parameters').getByText('Operation', { exact: true }).click();
		await setMode('JSON');
		await editor.field('inputJson').locator('.cm-content').fill(inputJson);
		await untilSaved((saved) => saved.inputJson === inputJson);

		await reload();
		await editor.page.getByText("'Fields Below' are kept").waitFor();
		await editor.runUntil('Ran mail.kept');
		expect(lastInput()).toEqual({ to: 'cy' });
		await setMode('Fields Below');
		await editor.page.getByText("'JSON' is kept").waitFor();
		await untilSaved(({ inputMode }) => !inputMode);

		await reload();
		expect(await box('to').locator('input').inputValue()).toBe('ana');
		await editor.runUntil('Ran mail.kept');
		expect(lastInput()).toEqual(value);
		expect(await untilSaved(Boolean)).toMatchObject({ tool: { value: '=mail.kept' }, inputJson });
	});

	test('gives the descriptions in full under Map Automatically', async () => {
		const description = 'The <city> to look up, as its people spell it, and without its country';
		const schema = seed('city.find', { properties: { city: { ...text, description } } });
		const input = { mappingMode: 'autoMapInputData', value: {}, schema };
		await addNode({ operation: 'call', tool: byName('city.find'), input }, { city: 1990, row: 2 });
		await reload();
		await editor.find('empty-fields-notice').getByText(description).waitFor();
		await editor.runUntil('Ran city.find');
		expect(lastInput()).toEqual({ city: '1990' });
	});

	test('opens first in the agent variant, and names the arguments after the fields', async () => {
		const email = { ...text, description: "The customer's email address" };
		seed('crm.find', { properties: { email }, required: ['email'] });
		const agent = { ...builtIn('Agent', '', 3.1), type: '@n8n/n8n-nodes-langchain.agent' };
		workflowId = await n8n.add(chain(manualTrigger(), agent));
		await editor.openWorkflow(workflowId);
		await editor.page
			.locator('[data-connection-type=ai_tool] [data-test-id=canvas-handle-plus]')
			.click();
		await editor.find('item-iterator-item').filter({ hasText: 'Code Tool' }).waitFor();
		await editor.find('node-creator-search-bar').fill('BCTRL');
		await editor.find('item-iterator-item').filter({ hasText: 'BCTRL Toolkit' }).waitFor();
		await editor.find('item-iterator-item').filter({ hasText: 'BCTRL Agent Tool' }).click();

		await editor.pick('tool', 'crm.find');
		await form().locator('[data-test-id=from-ai-override-button]').click();
		const { input } = await untilSaved((saved) => saved.input?.value?.email);
		expect(input.value.email).toContain("$fromAI('email',");
	});

	test('lets a model fill in any kind of field, and tells it the descriptions and choices', async () => {
		const properties = {
			size: { enum: ['S', 'M'], description: 'The "fit", as in $fromAI(\'x\') {{ y }}' },
			gift: { type: 'boolean' },
			speed: { oneOf: [{ const: 1, title: 'Standard' }, { const: 2 }] },
			box: { type: 'object', properties: { depth: { type: 'integer', maximum: 90 } } },
			price: { type: 'number', description: 'Not for the model' },
		};
		seed('shop.wrap', { properties, required: Object.keys(properties) });
		const data = { apiKey: 'x', host: model.url };
		const credential = await n8n.editor.addCredential('Model', 'googlePalmApi', data);
		const agentTool = node('BCTRL', 'bctrlTool', { operation: 'call', tool: byName('shop.wrap') });
		workflowId = await n8n.add(
			agentWorkflow(3.1, [manualTrigger()], agentTool, credential, CHAT_MODELS.Gemini),
		);
		await reload();
		await box('price').locator('input').fill('5');
		for (const name of ['size', 'gift', 'speed', 'box']) {
			await editor.loading('resource-mapper-fields', async () => {
				await box(name).locator('[data-test-id=from-ai-override-button]').click();
			});
		}
		await untilSaved(({ input }) => JSON.stringify(input?.schema ?? []).includes('depth'));

		await reload();
		await form().locator('[data-test-id=fromAI-override-field]').nth(3).waitFor();
		await editor.closeNode();
		model.script.calls = [{ size__S__M_: 'M', gift: false, speed__1__2_: '2', box: '{"depth":3}' }];
		await editor.find('execute-workflow-button').click();
		await n8n.editor.finished(await n8n.editor.nthExecution(workflowId, 1));

		const [offered] = model.script.tools;
		expect(brokenRules('Gemini', offered)).toEqual([]);
		expect(offered.parameters.required.sort()).toEqual(Object.keys(model.script.calls[0]).sort());
		const { description } = offered.parameters.properties.about_arguments;
		expect(description).toMatch(/size__S__M_, for size: The "fit".*"S","M"/);
		expect(description).toMatch(/speed: .*Standard/);
		expect(description).toMatch(/box: .*depth.*90/);
		expect(description).not.toContain('Not for the model');
		expect(lastInput()).toEqual({ size: 'M', gift: false, speed: 2, box: { depth: 3 }, price: 5 });
	});
});

test('Delete offers only custom tools, and Space and Signing Secret ask for what they take', async () => {
	n8n.api.seed('old.tool');
	await openNode({ operation: 'delete' });
	const offered = await (await editor.openList('tool')).allInnerTexts();
	expect(offered.join()).toContain('old.tool');
	expect(offered.join()).not.toContain('built-in');

	const additionalFields = { authSecret: byId('webhooks/crm') };
	const inputFields = { field: [{ name: 'ids', type: 'array', entryType: 'integer' }] };
	await openNode({
		name: 'a.signed',
		url: HOOK_URL,
		space: byName('staging'),
		inputFields,
		additionalFields,
	});
	await editor.page.getByText("The secret's path, not its value").waitFor();
	const mode = editor
		.find('resource-locator-space')
		.locator('[data-test-id=rlc-mode-selector] input');
	expect(await mode.inputValue()).toBe('By Name');
	await editor.runUntil(n8n.api.space('staging'));
	expect(n8n.api.stored('a.signed')[0].tool.inputSchema.properties.ids.items).toEqual({
		type: 'integer',
	});
});

test('Respond does not send the quotes around an expression', async () => {
	const { call } = (
		await n8n.runNode(callWithJson('human.request', { options: { wait: false } }), [
			{ prompt: 'Well?' },
		])
	).output('BCTRL')[0];
	const answer = '="{{ $json.reply }}"';
	await addNode(
		{ resource: 'toolCall', operation: 'respond', toolCallId: call.id, answer },
		{ reply: 'say "yes"' },
	);
	await reload();
	await editor.runUntil(call.id);
	expect(n8n.api.requests.find(({ path }) => path.endsWith('/respond'))?.body).toBe(
		JSON.stringify('say "yes"'),
	);
});

test('pasted source reaches BCTRL byte for byte', async () => {
	await openNode({ name: 'code.pasted', implementationType: 'code' });
	await editor.field('source').locator('.cm-content').click();
	await editor.page.keyboard.insertText(SOURCE);
	await untilSaved(({ source }) => source === SOURCE);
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
