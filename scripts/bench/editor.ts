import assert from 'node:assert/strict';

import { byId, byName, named } from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import type { TestN8n } from '../../harness/testN8n';
import { schemaOf, space } from './cases';
import { emptyStandIn, median } from './measure';
import { FILL } from './recordCases';

const PICKERS: Array<[noun: string, method: string, fill: (api: StandIn, count: number) => void]> =
	[
		['tools', 'searchTools', (api, count) => space(count, 0)(api)],
		['Agents', 'searchAgents', FILL.agent],
		['tasks', 'searchTasks', FILL.task],
		['browsers', 'searchBrowsers', FILL.browser],
		['files', 'searchFiles', FILL.file],
		[
			'Spaces',
			'searchSpaces',
			({ state: { spaces } }, count) =>
				spaces.push(...named(count).map(({ name }) => ({ ...spaces[1], id: name, name }))),
		],
		[
			'secrets',
			'searchSecrets',
			({ state: { secrets } }, count) =>
				secrets.push(...named(count).map(({ name }) => ({ id: name, path: name, type: 'value' }))),
		],
	];

/** Times what the editor asks of the node, as the editor asks it. */
export async function timeEditor(n8n: TestN8n): Promise<void> {
	async function time(route: string, body: object) {
		const times: number[] = [];
		while (times.length < 3) {
			const started = performance.now();
			await n8n.editor.request('POST', `/dynamic-node-parameters/${route}`, {
				nodeTypeAndVersion: { name: 'n8n-nodes-bctrl.bctrl', version: 1 },
				credentials: { bctrlApi: n8n.credential },
				currentNodeParameters: {
					resource: 'tool',
					operation: 'call',
					space: byId(''),
					tool: byName('wide.tool'),
				},
				path: 'parameters.tool',
				...body,
			});
			times.push(performance.now() - started);
		}
		assert(median(times) >= n8n.api.latencyMs, `${route} answered without asking BCTRL`);
		return Math.round(median(times));
	}

	console.log('\n| In the editor | ms |\n|---|--:|');
	for (const [noun, methodName, fill] of PICKERS) {
		for (const size of [100, 10_000]) {
			emptyStandIn(n8n);
			const restore = structuredClone({
				spaces: n8n.api.state.spaces,
				secrets: n8n.api.state.secrets,
			});
			fill(n8n.api, size);
			const route = 'resource-locator-results';
			const opening = await time(route, { methodName });
			const searching = await time(route, { methodName, filter: 'tool.n0' });
			console.log(
				`| The picker of ${size} ${noun}: open, and search for the oldest | ${opening} and ${searching} |`,
			);
			Object.assign(n8n.api.state, restore);
		}
	}
	for (const size of [100, 10_000]) {
		emptyStandIn(n8n);
		space(size, 0)(n8n.api);
		console.log(
			`| The choice among ${size} tools | ${await time('options', { methodName: 'getTools' })} |`,
		);
	}
	for (const fields of [10, 1000, 10_000]) {
		emptyStandIn(n8n);
		n8n.api.seed('wide.tool', { inputSchema: schemaOf(fields) });
		const ms = await time('resource-mapper-fields', { methodName: 'getInputFields' });
		console.log(`| Call's form of ${fields} fields | ${ms} |`);
	}
}
