import { example } from '../../harness/examples';
import { until } from '../../harness/n8n/service';
import { byName, HOOK_URL, locate, mapped, SOURCE } from '../../harness/parameters';
import { isLoopback } from '../../harness/stand-in/deliver';
import { SUBACCOUNT } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { chain, manualTrigger, node } from '../../harness/workflows';
import { mapperFields } from '../../nodes/Bctrl/form/mapperFields';
import { useEditor } from '../support/editor';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());
const editor = useEditor(n8n);

let workflowId: string;

async function reload() {
	await editor.openWorkflow(workflowId);
	await editor.openNode('BCTRL');
}

async function openNode(parameters) {
	const newest = { ...node('BCTRL', 'bctrl', parameters), typeVersion: 1.2 };
	workflowId = await n8n.add(chain(manualTrigger(), newest));
	await reload();
}

/** Reloads once the editor has saved such parameters. */
async function reloadWhen(isSaved) {
	await until('the editor to save', async () => {
		const { nodes } = await n8n.editor.request('GET', `/workflows/${workflowId}`);
		return isSaved(nodes.at(-1).parameters);
	});
	await reload();
}

async function choose(field: string, option: string) {
	await editor.field(field).locator('input').click();
	const options = editor.page.getByRole('option').filter({ visible: true });
	await options.getByText(option, { exact: true }).click();
}

const shown = (text: string) => editor.find('node-parameters').getByText(text);

describe("Call's form", () => {
	const text = { type: 'string' };
	const box = (name: string) =>
		editor
			.find('mapping-fields-container')
			.locator('.parameter-item', { has: editor.page.getByText(new RegExp(`^\\s*${name}\\b`)) })
			.locator('input');
	const hasField = (name: string) => (saved) => saved.input?.schema.some(({ id }) => id === name);
	const lastInput = () => Object.values(n8n.api.state.calls).at(-1)?.input;

	function seed(name: string, properties, required: string[]) {
		n8n.api.calls.behaviours.set(name, () => `Ran ${name}`);
		n8n.api.seed(name, { inputSchema: { properties, required } });
		return mapperFields({ properties, required });
	}

	test('keeps a value that equals its default, and shows a field that becomes required', async () => {
		const tone = { ...text, default: 'kind' };
		const schema = seed('mail.short', { tone, cc: text }, []);
		seed('mail.long', { cc: text, body: text }, ['cc']);
		schema[0].removed = false;
		const input = { ...mapped({ tone: 'kind' }), schema };
		await openNode({ operation: 'call', tool: locate('list', 'mail.short'), input });
		await editor.pick('tool', 'mail.long');
		await box('cc').waitFor();

		await reloadWhen((saved) => hasField('body')(saved) && hasField('cc')(saved));
		await box('cc').fill('bo');
		await editor.pick('tool', 'mail.short');
		await reloadWhen((saved) => !hasField('body')(saved));
		await editor.runUntil('Ran mail.short');
		expect(lastInput()).toEqual({ tone: 'kind', cc: 'bo' });
	});

	test('does not carry along the defaults of a form that nobody touched', async () => {
		seed('shop.size', { size: { ...text, default: 'small' } }, ['size']);
		seed('shop.count', { count: text }, ['count']);
		await openNode({ operation: 'call', tool: locate('list', 'shop.size') });
		expect(await box('size').inputValue()).toBe('small');
		await editor.pick('tool', 'shop.count');
		await box('count').waitFor();
		expect(await box('size').count()).toBe(0);
	});

	test('gives no notice about JSON when Tool becomes an expression in a new Call', async () => {
		await openNode({ operation: 'getAll' });
		await choose('operation', 'Call');
		await shown('Choose a tool').waitFor();
		const tool = editor.find('resource-locator-tool');
		await tool.hover();
		await editor.find('radio-button-expression').nth(1).click();
		await tool.locator('.cm-content').fill('{{ $json.tool }}');
		await shown('Run the earlier nodes').waitFor();
		expect(await shown('is kept').count()).toBe(0);

		await reloadWhen(({ tool }) => tool?.value === '={{ $json.tool }}');
		await shown('Run the earlier nodes').waitFor();
		expect(await shown('is kept').count()).toBe(0);

		await openNode({ operation: 'call', space: byName('={{ $json.space }}') });
		await shown('Choose a tool').waitFor();
		expect(await shown('is kept').count()).toBe(0);
	});

	test('says that a name does not exist, and keeps the values', async () => {
		const input = { ...mapped({ to: 'ana' }), schema: seed('note.send', { to: text }, ['to']) };
		await openNode({ operation: 'call', tool: byName('note.send'), input });
		const name = () => editor.find('resource-locator-tool').locator('[data-test-id=rlc-input]');
		await name().fill('note.sent');
		await editor.find('empty-fields-notice').getByText('note.sent').waitFor();

		await reloadWhen((saved) => saved.input.schema[0].display === false);
		await editor.find('empty-fields-notice').getByText('note.sent').waitFor();
		expect(await box('to').count()).toBe(0);
		await name().fill('note.send');
		expect(await box('to').inputValue()).toBe('ana');
	});

	test('follows the option Subaccount', async () => {
		seed('crm.find', { email: text }, ['email']);
		const [{ id }] = n8n.api.state.spaces.filter((each) => each.subaccountId === SUBACCOUNT);
		const inputSchema = { properties: { phone: text }, required: ['phone'] };
		const implementation = { type: 'webhook', url: HOOK_URL };
		n8n.api.tools.create({ name: 'crm.find', implementation, inputSchema }, id);
		const options = { subaccount: locate('list', '') };
		await openNode({ operation: 'call', tool: byName('crm.find'), options });
		await box('email').waitFor();
		await editor.pick('subaccount', SUBACCOUNT);
		await box('phone').waitFor();

		await reloadWhen(hasField('phone'));
		await box('phone').waitFor();
		expect(await box('email').count()).toBe(0);
	});
});

describe('a typed definition', () => {
	const typed = {
		...{ name: 'code.typed', description: 'Typed', implementationType: 'code', source: SOURCE },
		inputFields: { field: [{ name: 'email' }] },
		additionalFields: { runtimeTypes: ['desktop'] },
	};
	const kept = () => shown("'Source' is kept");

	test('is kept through Sync, Create and another Type', async () => {
		await openNode({ operation: 'upsert', ...typed });
		expect(await kept().count()).toBe(0);
		await choose('operation', 'Sync');
		await kept().waitFor();

		await reloadWhen(({ operation }) => operation === 'sync');
		await choose('operation', 'Create');
		await choose('implementationType', 'Workflow');
		await kept().waitFor();
		await choose('implementationType', 'Webhook');
		await editor.type('url', HOOK_URL);
		await reloadWhen(({ url }) => url === HOOK_URL);
		await choose('implementationType', 'Code');
		await choose('operation', 'Create or Update');
		await editor.runUntil('tool_u');
		expect(n8n.api.stored('code.typed')).toMatchObject([
			{
				source: SOURCE,
				tool: {
					description: 'Typed',
					inputSchema: { properties: { email: {} } },
					runtimeTypes: ['desktop'],
				},
			},
		]);
	});

	test('keeps its Source through any other operation', async () => {
		await openNode({ operation: 'upsert', ...typed });
		await choose('operation', 'Call');
		await kept().waitFor();
		await choose('resource', 'Task');
		await reloadWhen(({ resource }) => resource === 'task');
		await kept().waitFor();
		await choose('resource', 'Tool');
		await choose('operation', 'Create');
		await choose('implementationType', 'Code');
		await editor.field('source').getByText('export default').waitFor();
		expect(await kept().count()).toBe(0);
	});
});

test("the example's form answers only the question that it showed, in the Agent's Space", async () => {
	n8n.api.agents.create('assistant', n8n.api.space('staging'));
	n8n.api.tasks.behaviours.set('assistant', async ({ ask }) => [
		await ask('Which <b>city</b>?'),
		await ask('Shall I pay?'),
	]);
	const workflow = example('answer-an-agent');
	workflow.nodes.find(({ name }) => name === 'Run').parameters.space = byName('staging');
	const id = await n8n.editor.start(await n8n.add(workflow), 'Start');
	const { resumeFormUrl } = (await n8n.editor.finished(id)).runData.Form[0].metadata;

	/** In a browser of its own each time, as a form that was sent goes on to another page by itself. */
	async function openForm() {
		const page = await editor.page.context().browser()!.newPage();
		await page.route(
			(address) => !isLoopback(address.href),
			(route) => route.abort(),
		);
		await page.goto(resumeFormUrl);
		return page;
	}

	async function answer(page: typeof editor.page, text: string, formsSoFar: number) {
		const question = await page.locator('.form-header').first().innerText();
		await page.locator('textarea').fill(text);
		await page.locator('#submit-btn').click();
		await until('the run to go on', async () => {
			const { status, runData } = await n8n.editor.finished(id);
			return status !== 'waiting' || runData.Form.length > formsSoFar;
		});
		return question;
	}

	const [first, second] = [await openForm(), await openForm()];
	expect(await answer(first, 'Porto', 1)).toContain('Which <b>city</b>?');
	expect(await answer(second, 'Lisbon', 2)).toContain('Which <b>city</b>?');
	expect(await answer(await openForm(), 'No', 3)).toMatch(/was not taken[^]*Shall I pay\?/);

	const { status, output } = await n8n.editor.finished(id);
	expect(status).toBe('success');
	expect(output('Results')).toMatchObject([{ result: ['Porto', 'No'] }]);
});
