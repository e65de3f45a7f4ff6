import axios from 'axios';
import { randomUUID } from 'node:crypto';

import type { Json } from './stand-in/state';

const base = (name: string, type: string, typeVersion: number, parameters: Json) => ({
	id: randomUUID(),
	webhookId: randomUUID(),
	name,
	type,
	typeVersion,
	parameters,
});

export const node = (name: string, type: string, parameters: Json) =>
	base(name, `n8n-nodes-bctrl.${type}`, 1, parameters);

export const builtIn = (name: string, type: string, version: number, parameters: Json = {}) =>
	base(name, `n8n-nodes-base.${type}`, version, parameters);

export const manualTrigger = () => builtIn('Start', 'manualTrigger', 1);

export const reply = (jsonOutput: string) =>
	builtIn('Reply', 'set', 3.4, { mode: 'raw', jsonOutput });

export const wait = (amount: Json) => builtIn('Wait', 'wait', 1.1, { amount, unit: 'seconds' });

export const itemsFromRequest = (path: string, responseData = 'allEntries') => [
	builtIn('Start', 'webhook', 2, {
		httpMethod: 'POST',
		path,
		responseMode: 'lastNode',
		responseData,
	}),
	builtIn('Items', 'splitOut', 1, { fieldToSplitOut: 'body.items' }),
];

/** A workflow in which each node feeds the next. */
export const chain = (...nodes: Json[]) => ({
	name: `Test ${randomUUID()}`,
	settings: { executionOrder: 'v1' },
	nodes: nodes.map((each, index) => ({ position: [index * 220, 0], ...each })),
	connections: Object.fromEntries(
		nodes
			.slice(1)
			.map(({ name }, index) => [
				nodes[index].name,
				{ main: [[{ node: name, type: 'main', index: 0 }]] },
			]),
	),
});

export const post = async (url: string, body: Json, headers = {}) =>
	await axios.post(url, body, { headers, proxy: false, validateStatus: null });
