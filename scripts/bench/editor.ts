import type { TestN8n } from '../../harness/testN8n';
import { byName } from '../../harness/parameters';
import { schemaOf, space } from './cases';
import { emptyStandIn, median } from './measure';

/** Times what the editor asks of the node, as the editor asks it. */
export async function timeEditor(n8n: TestN8n): Promise<void> {
	async function time(name: string, route: string, body: object) {
		const times: number[] = [];
		while (times.length < 5) {
			n8n.api.requests = [];
			const started = performance.now();
			await n8n.editor.request('POST', `/dynamic-node-parameters/${route}`, {
				nodeTypeAndVersion: { name: 'n8n-nodes-bctrl.bctrl', version: 1 },
				credentials: { bctrlApi: n8n.credential },
				currentNodeParameters: { resource: 'tool', operation: 'call', tool: byName('wide.tool') },
				path: 'parameters.tool',
				...body,
			});
			times.push(performance.now() - started);
		}
		console.log(`| ${name} | ${Math.round(median(times))} | ${n8n.api.requests.length} |`);
	}

	console.log('\n| In the editor | ms | Requests |\n|---|--:|--:|');
	for (const size of [100, 10_000]) {
		emptyStandIn(n8n);
		space(size, 0)(n8n.api);
		const picker = { methodName: 'searchTools' };
		await time(`Open the picker on ${size} tools`, 'resource-locator-results', picker);
		await time(`Search ${size} tools for the oldest`, 'resource-locator-results', {
			...picker,
			filter: 'tool.n0',
		});
	}
	for (const fields of [10, 1000, 10_000]) {
		emptyStandIn(n8n);
		n8n.api.seed('wide.tool', { inputSchema: schemaOf(fields) });
		await time(`Load a mapper of ${fields} fields`, 'resource-mapper-fields', {
			methodName: 'getInputFields',
		});
	}
}
