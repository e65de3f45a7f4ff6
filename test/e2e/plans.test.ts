import { example } from '../../harness/examples';
import { until } from '../../harness/n8n/service';
import { byName, fromItem, HOOK_URL, locate, named } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node, post } from '../../harness/workflows';
import { sampleTables } from '../support/dataTables';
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
	/** Runs it, and answers each form that it shows with the next decision. */
	async function night(decisions: string[], meanwhile = async () => {}) {
		const id = await n8n.editor.start(await n8n.add(example('approve-each-change')), 'Start');
		const forms: string[] = [];
		let run = await n8n.editor.finished(id);
		while (run.status === 'waiting') {
			await editor.page.goto(run.runData.Ask.at(-1).metadata.resumeFormUrl);
			await editor.page.getByText(decisions[forms.length], { exact: true }).click();
			forms.push((await editor.page.locator('div.html').innerText()).replaceAll('\u00a0', ' '));
			if (forms.length === 1) await meanwhile();
			await editor.page.locator('#submit-btn').click();
			run = await until('the rest of the run', async () => {
				const next = await n8n.editor.finished(id);
				return next.status !== 'waiting' || next.runData.Ask.length > forms.length ? next : null;
			});
		}
		return { status: run.status, forms };
	}

	test('applies what was read and approved, and asks again if the table was edited', async () => {
		const { tools } = await sampleTables(n8n);
		n8n.api.seed('nightly.old');
		n8n.api.seed('nightly.find-order', { description: 'Uses <b> tags' });
		expect((await night(['Reject'])).forms).toEqual([
			expect.stringMatching(
				/Update nightly.find-order.*description from "Uses <b> tags".*\n\nCreate nightly.track-parcel.*\n\nDelete nightly.old[^B]*$/,
			),
		]);
		expect(namesUnder('nightly.')).toEqual(['nightly.find-order', 'nightly.old']);

		const rename = async () => await tools.edit({ name: 'track-parcel' }, { name: 'track' });
		expect(await night(['Apply', 'Apply'], rename)).toEqual({
			status: 'success',
			forms: [
				expect.stringContaining('Create nightly.track-parcel'),
				expect.stringMatching(/was not applied.*no longer the approved[^]*Create nightly.track in/),
			],
		});
		expect(namesUnder('nightly.')).toEqual(['nightly.find-order', 'nightly.track']);
		expect(await night([])).toEqual({ status: 'success', forms: [] });
	});

	test('a form that was opened before the plan changed approves nothing', async () => {
		n8n.api.seed('nightly.first');
		const id = await n8n.editor.start(await n8n.add(example('approve-each-change')), 'Start');
		const { resumeFormUrl } = (await n8n.editor.finished(id)).runData.Ask[0].metadata;
		const { page } = editor;
		await page.goto(resumeFormUrl);
		await page.getByText('Apply', { exact: true }).click();
		const sending = page.waitForRequest((request) => request.method() === 'POST');
		n8n.api.seed('nightly.late');
		await page.locator('#submit-btn').click();
		const request = await sending;
		const asked = async (times: number) =>
			await until(
				'the next form',
				async () => (await n8n.editor.finished(id)).runData.Ask.length === times,
			);
		await asked(2);

		// What a second tab with the first form would send.
		await post(request.url(), request.postData(), {
			'content-type': request.headers()['content-type'],
		});
		await asked(3);
		expect(namesUnder('nightly.')).toContain('nightly.late');
	});

	test('shows code as it will be applied, on the left, with its whitespace', async () => {
		const { tools } = await sampleTables(n8n);
		const source = [
			'export default async function (a) {',
			'  if (a.s == "&lt;b>" && a.n <b) {',
			'',
			'\t\treturn "two  spaces\\n" + \'$& $$\' + "{{ 1 + 1 }}";',
			'  }',
			'}',
		].join('\n');
		await tools.add({ name: 'code', description: 'Compares', source });
		let look: unknown;
		const { forms } = await night(['Apply'], async () => {
			look = await editor.page.locator('div.html').evaluate((plan) => ({
				align: plan.ownerDocument.defaultView?.getComputedStyle(plan).textAlign,
				fits: plan.scrollWidth <= plan.clientWidth,
			}));
		});
		expect(forms[0]).toContain(`its code becomes:\n${source.replaceAll('\t', '    ')}\n\nDelete `);
		expect(look).toEqual({ align: 'left', fits: true });
		expect(n8n.api.stored('nightly.code')[0].source).toBe(source);
	});

	test('fails if the table is empty, also if it was emptied while the form was open', async () => {
		n8n.api.seed('nightly.stays');
		const empty = builtIn('Empty', 'dataTable', 1.1, {
			...{ operation: 'deleteRows', dataTableId: locate('name', 'customer_tools') },
			filters: { conditions: [{ keyName: 'name', condition: 'isNotEmpty' }] },
		});
		const emptied = async () => void (await n8n.run(chain(manualTrigger(), empty)));
		expect((await night(['Apply'], emptied)).status).toBe('error');
		expect(await night([])).toEqual({ status: 'error', forms: [] });
		expect(namesUnder('nightly.')).toContain('nightly.stays');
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
