import { example } from '../../harness/examples';
import { until } from '../../harness/n8n/service';
import { byName, fromItem, HOOK_URL, locate, named } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node } from '../../harness/workflows';
import { useEditor } from '../support/editor';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());
const editor = useEditor(n8n);

const namesUnder = (prefix: string) =>
	Object.values(n8n.api.state.tools)
		.map(({ tool }) => tool.name)
		.filter((name) => name.startsWith(prefix))
		.sort();

test('a Data Table that is read with its default limit deletes nothing, and the column Delete does', async () => {
	const table = (name: string, parameters: object) =>
		builtIn(name, 'dataTable', 1.1, { dataTableId: locate('name', 'tools'), ...parameters });
	const create = table('Table', {
		...{ resource: 'table', operation: 'create', tableName: 'tools' },
		columns: { column: [{ name: 'name' }, { name: 'url' }, { name: 'delete', type: 'boolean' }] },
	});
	const fill = table('Fill', { columns: { mappingMode: 'autoMapInputData', value: {} } });
	const rows = named(55, 'table').map(({ name }) => ({ json: { name, url: HOOK_URL } }));
	rows.push({ json: { name: 'table.renamed', delete: true } as Json });
	await n8n.run(chain(manualTrigger(), create));
	await n8n.run({ ...chain(manualTrigger(), fill), pinData: { Start: rows } });
	for (const name of ['table.n54', 'table.renamed']) n8n.api.seed(name);
	const { agent } = n8n.api.agents.create('helper', n8n.api.space(), { tools: ['table.renamed'] });

	const provision = async (reading: object) =>
		await n8n.run(
			chain(
				manualTrigger(),
				table('Rows', { operation: 'get', ...reading }),
				node(
					'Sync',
					'bctrl',
					fromItem('sync', {
						dryRun: false,
						namespace: 'table',
						deleteMissing: true,
						options: { toolsInUse: 'release' },
					}),
				),
				builtIn('Trace', 'set', 3.4, {
					mode: 'raw',
					jsonOutput: "={{ { ...$json, row: $('Rows').item.json.id } }}",
				}),
				node('Give', 'bctrl', {
					resource: 'agent',
					agent: byName('helper'),
					toolAction: 'replace',
					tools: '={{ $json.name }}',
				}),
			),
		);
	const { error } = await provision({});
	expect(`${error.message} ${error.description}`).toMatch(
		/no row for table.n54, table.renamed.*column Delete/,
	);
	expect(n8n.api.writes).toEqual([]);

	const { output } = await provision({ returnAll: true });
	expect(output('Trace').at(-1)).toMatchObject({ action: 'deleted', usedBy: ['helper'], row: 56 });
	expect(output('Give')[0].tools).toEqual(namesUnder('table.'));
	expect(agent.version.tools).toHaveLength(55);
});

test('rows that a sub-workflow gets one at a time, or reads with a limit, delete nothing', async () => {
	const start = builtIn('Called', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const form = fromItem('sync', { dryRun: false, namespace: 'table', deleteMissing: true });
	const sync = node('Sync', 'bctrl', form);
	const read = (more: object) =>
		builtIn('Rows', 'dataTable', 1.1, {
			operation: 'get',
			dataTableId: locate('name', 'tools'),
			...more,
		});
	const calling = async (mode: string, ...steps: object[]) =>
		builtIn('Call', 'executeWorkflow', 1.2, {
			mode,
			workflowId: locate('id', await n8n.publish(chain(start, ...steps))),
		});
	const errorOf = async (...steps: object[]) =>
		(await n8n.run(chain(manualTrigger(), ...steps))).error?.message;

	expect(await errorOf(read({ returnAll: true }), await calling('each', sync))).toMatch(
		/The input has no row for/,
	);
	expect(await errorOf(await calling('once', read({})), sync)).toMatch(/no row for table.n50, /);
	expect(await errorOf(await calling('once', read({ returnAll: true }), sync))).toBeUndefined();
	expect(namesUnder('table.')).toHaveLength(55);
});

describe('the example in which a person approves', () => {
	/** Runs it, and answers its form if it asks. */
	async function night(decision: string, meanwhile = () => {}) {
		const id = await n8n.editor.start(await n8n.add(example('approve-each-change')), 'Start');
		const first = await n8n.editor.finished(id);
		if (first.status !== 'waiting') return { ...first, form: undefined };

		await editor.page.goto(first.runData.Ask[0].metadata.resumeFormUrl);
		await editor.page.getByText(decision, { exact: true }).click();
		const form = await editor.page.locator('.form-header').first().innerText();
		meanwhile();
		await editor.page.locator('#submit-btn').click();
		const last = await until('the rest of the run', async () => {
			const run = await n8n.editor.finished(id);
			return run.status !== 'waiting' && run;
		});
		return { ...last, form };
	}

	test('applies what was read and approved, and nothing else', async () => {
		n8n.api.seed('nightly.old');
		n8n.api.seed('nightly.find-order', { description: 'Uses <b> tags' });
		const rejected = await night('Reject');
		expect(rejected.form).toMatch(
			/Update nightly.find-order: .*description from "Uses <b> tags".*\nCreate nightly.track-parcel.*\nDelete nightly.old/,
		);
		const overtaken = await night('Apply', () => n8n.api.seed('nightly.theirs'));
		expect([rejected.status, overtaken.error.message]).toEqual([
			'success',
			expect.stringMatching(/no longer the approved one/),
		]);
		expect(namesUnder('nightly.')).toEqual(['nightly.find-order', 'nightly.old', 'nightly.theirs']);

		expect((await night('Apply')).status).toBe('success');
		expect(namesUnder('nightly.')).toEqual(['nightly.find-order', 'nightly.track-parcel']);
		expect(await night('Reject')).toMatchObject({ status: 'success', form: undefined });
	});
});

test('a new Sync opens on table rows, and shows the allowance under its switch', async () => {
	await editor.openWorkflow(await n8n.add(chain(manualTrigger())));
	await editor.find('canvas-handle-plus').click();
	await editor.find('node-creator-search-bar').fill('BCTRL');
	await editor.find('item-iterator-item').filter({ hasText: 'Provision and call tools' }).click();
	await editor.page.getByText('Sync tools', { exact: true }).click();
	await editor.field('definition').getByText('{{ $json }}').waitFor();

	await editor.field('deleteMissing').locator('[role=switch], .el-switch').first().click();
	expect(await editor.field('maxDeletions').locator('input').inputValue()).toBe('0');
});
