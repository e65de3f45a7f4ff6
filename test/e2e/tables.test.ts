import fc from 'fast-check';

import { example } from '../../harness/examples';
import { fromItem, HOOK_URL } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node } from '../../harness/workflows';
import { anySpace, ODD_TEXTS } from '../support/oddTools';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());
beforeEach(() => {
	for (const stored of Object.values(n8n.api.state.tools)) n8n.api.tools.delete(stored);
	n8n.api.requests = [];
});

const APPLY = { dryRun: false, deleteMissing: true };
const sync = () => node('Plan', 'bctrl', fromItem('sync', APPLY));
const extract = (operation: string, options = {}) =>
	builtIn('Rows', 'extractFromFile', 1.1, { operation, options });

function throughFile(operation: string) {
	const file = builtIn('File', 'convertToFile', 1.1, { operation });
	const exporting = node('Export', 'bctrl', { operation: 'export' });
	return chain(manualTrigger(), exporting, file, extract(operation), sync());
}

function throughDataTable() {
	const workflow = example('export-to-a-data-table');
	Object.assign(workflow.nodes.at(-1).parameters, APPLY);
	return workflow;
}

test('a Space of odd tools goes through CSV, XLSX and the Data Table example, and causes no write', async () => {
	const spaces = fc.sample(anySpace('2026-10-03'), { seed: 22, numRuns: 10 });
	for (const [index, tools] of spaces.entries()) {
		for (const [name, tool] of Object.entries(tools)) n8n.api.seed(`${name}${index}`, tool);
	}
	for (const [index, description] of ODD_TEXTS.entries()) {
		n8n.api.seed(`text.n${index}`, { description, inputSchema: { description } });
	}
	const count = Object.keys(n8n.api.state.tools).length;

	expect((await n8n.run(throughDataTable())).output('Add rows')).toHaveLength(count);
	const workflows = [throughFile('csv'), throughFile('xlsx'), throughDataTable()];
	for (const workflow of workflows) {
		const { error, output } = await n8n.run(workflow);
		expect(error).toBeUndefined();
		expect(output('Rows')).toHaveLength(count);
		expect(output('Plan').map(({ action }) => action)).toEqual(Array(count).fill('unchanged'));
	}
	expect(n8n.api.writes).toEqual([]);
});

test('a CSV file as people save it is refused with its cause, and following the advice reads it', async () => {
	async function read(bytes: Buffer, options: Json) {
		const file = builtIn('File', 'convertToFile', 1.1, {
			operation: 'toBinary',
			sourceProperty: 'file',
		});
		const workflow = chain(manualTrigger(), file, extract('csv', options), sync());
		const pinData = { Start: [{ json: { file: bytes.toString('base64') } }] };
		const { error, output } = await n8n.run({ ...workflow, pinData });
		return error ? `${error.message} ${error.description}` : output('Plan')[0].action;
	}
	const csv = `Name,Description,URL\r\ncrm.menu,Café menu,${HOOK_URL}\r\n`;
	n8n.api.seed('crm.menu', {
		description: 'Café menu',
		inputSchema: { type: 'object', properties: {} },
	});

	const titled = Buffer.from(`Our tools,,\r\n${csv}`);
	expect(await read(titled, {})).toMatch(/header is not its first row.*'Starting Line'/);
	expect(await read(titled, { fromLine: 2 })).toBe('unchanged');
	const semicolons = Buffer.from(`\uFEFF${csv.replaceAll(',', ';')}`);
	expect(await read(semicolons, {})).toMatch(/all its columns in one.*'Delimiter'/);
	expect(await read(semicolons, { delimiter: ';' })).toBe('unchanged');
	expect(await read(Buffer.from(csv, 'latin1'), {})).toMatch(
		/'Description'.*wrong encoding.*UTF-8/,
	);
	expect(n8n.api.writes).toEqual([]);
});
