import {
	byId,
	byName,
	callWithJson,
	fromItem,
	HOOK_URL,
	named,
	webhookForm,
} from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { setTimeout as delay } from 'node:timers/promises';

export interface Case {
	name: string;
	/** Sets up the emptied stand-in, and gives the input items. */
	prepare(api: StandIn, side: 'ours' | 'http'): Json[];
	/** The parameters of our node. */
	ours: Json;
	/** The parameters of the HTTP Request nodes that do the same work, with paths for URLs. */
	http?: Json[];
	/** The HTTP Request nodes must take the items one by one, in a loop. */
	httpLoops?: boolean;
	/** A node that comes first on both sides, and is not timed. */
	before?: Json;
	/** Whether a side's run has done the work, where its items do not tell. */
	isDone?(api: StandIn, side: 'ours' | 'http'): boolean;
	/** How many items our node must give, if not one for each that it gets. */
	outputs?: number;
	/** Each new connection first waits out the round trips of TCP and TLS. */
	delaysHandshakes?: boolean;
	/** Its peak memory is measured too, which takes two restarts of n8n. */
	showsMemory?: boolean;
	/** How long n8n leaves other requests waiting is measured too, in a run of its own. */
	showsStall?: boolean;
	/** Runs for each side, if not the usual number. */
	pairs?: number;
}

export const schemaOf = (fields: number) => ({
	type: 'object',
	properties: Object.fromEntries(
		Array.from({ length: fields }, (_, index) => [
			`field${index}`,
			{ type: 'string', description: `The value of field ${index}` },
		]),
	),
});

export const SCHEMA = schemaOf(5);
const withSchema = (inputSchema: string) => ({ inputSchemaType: 'jsonSchema', inputSchema });
const definition = (operation: string, more = {}) =>
	webhookForm(operation, { ...withSchema(JSON.stringify(SCHEMA)), ...more });

export const send = (method: string, url: string, jsonBody: string) => ({
	method,
	url,
	sendBody: true,
	specifyBody: 'json',
	jsonBody,
});
const createBody = (schema: string) =>
	`={ "name": "{{ $json.name }}", "implementation": { "type": "webhook", "url": "${HOOK_URL}" }, "inputSchema": ${schema}, "outputSchema": {} }`;
const httpCreate = send('POST', '/v1/tools', createBody(JSON.stringify(SCHEMA, null, 1)));
const httpGet = { url: '/v1/tools/{{ $json.name }}' };
const httpPatch = send(
	'PATCH',
	'/v1/tools/{{ $json.id }}',
	'={ "currentRevisionId": "{{ $json.currentRevisionId }}", "description": "New" }',
);

const tool = byName('={{ $json.name }}');
const get = { operation: 'get', tool };

/** A Space of `size` tools, of which the oldest `wanted`, the last in its list, are the input. */
export const space = (size: number, wanted: number) => (api: StandIn) => {
	for (const { name } of named(size)) api.seed(name, { inputSchema: SCHEMA });
	return named(wanted);
};

const create = (count: number, pairs?: number): Case => ({
	name: `Create ${count}`,
	prepare: () => named(count),
	ours: definition('create'),
	http: [httpCreate],
	pairs,
});

const createWithSchema = (fields: number): Case => ({
	name: `Create 200, each with its own schema of ${fields} fields`,
	prepare: () => named(200).map((item) => ({ ...item, schema: JSON.stringify(schemaOf(fields)) })),
	ours: definition('create', withSchema('={{ $json.schema }}')),
	http: [send('POST', '/v1/tools', createBody('{{ $json.schema }}'))],
});

/** The input lacks 10 of the Space's tools, and changes 10 more. */
const sync = (count: number, pairs?: number): Case => ({
	name: `Sync ${count}, 10 changed and 10 removed, against ${count} reads`,
	prepare: (api) =>
		space(
			count + 10,
			count,
		)(api).map(({ name }, index) => ({
			name,
			url: HOOK_URL,
			inputSchema: JSON.stringify(SCHEMA),
			description: index % (count / 10) === 0 ? 'New' : '',
		})),
	ours: fromItem('sync', { dryRun: false, deleteMissing: true, maxDeletions: 10 }),
	http: [httpGet],
	outputs: count + 10,
	pairs,
});

const limited = (kind: 'window' | 'bucket'): Case => ({
	name: `Create 1000 at 100 a second: ${kind}`,
	prepare(api) {
		api.limitWrites({ perSecond: 100, kind });
		return named(1000);
	},
	ours: definition('create'),
	pairs: 1,
});

const calls = (milliseconds: number, concurrency: number): Case => ({
	name: `200 calls of ${milliseconds} ms, concurrency ${concurrency}`,
	prepare(api) {
		api.seed('bench.tool');
		api.calls.behaviours.set('bench.tool', (input) => delay(milliseconds, input));
		return named(200);
	},
	ours: callWithJson('bench.tool', { options: { concurrency } }),
	http: [
		send('POST', '/v1/tools/bench.tool/calls?wait=60', '={{ { input: $json } }}'),
		{ url: '/v1/tool-calls/{{ $json.id }}/result' },
	],
});

export const paging = {
	paginationMode: 'updateAParameterInEachRequest',
	parameters: {
		parameters: [{ type: 'qs', name: 'cursor', value: '={{ $response.body.nextCursor }}' }],
	},
	paginationCompleteWhen: 'other',
	completeExpression: '={{ !$response.body.nextCursor }}',
};

const httpList = { url: '/v1/tools?limit=200', options: { pagination: { pagination: paging } } };

const headlines: Case[] = [
	create(1000),
	{ name: 'Get 1000 of 1100', prepare: space(1100, 1000), ours: get, http: [httpGet] },
	{
		name: 'Create or Update 1000 unchanged, against 1000 reads',
		prepare: space(1000, 1000),
		ours: definition('upsert'),
		http: [httpGet],
	},
	sync(1000),
];

export const cases: Case[] = [
	...headlines.map((each, index) => ({ ...each, showsMemory: index === 0, pairs: 5 })),
	...headlines.map((each) => ({
		...each,
		name: `With handshakes: ${each.name}`,
		delaysHandshakes: true,
	})),
	create(10_000, 1),
	{ ...sync(10_000, 3), name: 'Sync 10000, 10 changed and 10 removed', http: undefined },
	{
		...create(1000),
		name: 'Create 1000, the name from an expression with code',
		ours: definition('create', { name: '={{ $json.name.toLowerCase() }}' }),
	},
	{ name: 'Get 300 of 10000', prepare: space(10_000, 300), ours: get, http: [httpGet] },
	{ name: 'Get 1 of 5000', prepare: space(5000, 1), ours: get, http: [httpGet], pairs: 15 },
	{
		name: 'Create or Update 1 of 5000',
		prepare: space(5000, 1),
		ours: definition('upsert', { description: 'New' }),
		http: [httpGet, httpPatch],
		pairs: 15,
	},
	{
		name: 'Get Many of 10000',
		prepare: space(10_000, 1),
		ours: { operation: 'getAll', returnAll: true, filters: { type: 'webhook' } },
		http: [httpList],
		outputs: 10_000,
	},
	...[1000, 10_000].map((count) => ({
		name: `Export ${count}, against the bare list`,
		prepare: space(count, 1),
		ours: { operation: 'export' },
		http: [httpList],
		outputs: count,
	})),
	...[10, 1000].flatMap((count): Case[] => [
		{
			name: `Update ${count}`,
			prepare: space(1100, count),
			ours: { operation: 'update', tool, updateFields: { description: 'New' } },
			http: [httpGet, httpPatch],
		},
		{
			name: `Delete ${count}`,
			prepare: space(1100, count),
			ours: { operation: 'delete', tool: byId('={{ $json.name }}') },
			http: [{ ...httpGet, method: 'DELETE' }],
		},
	]),
	calls(100, 64),
	calls(3000, 200),
	createWithSchema(50),
	createWithSchema(500),
	...(['window', 'bucket'] as const).map(limited),
];
