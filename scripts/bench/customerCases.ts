import { byId, byName, fromItem, HOOK_URL, named } from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import { newSecret, newSpace, type Json } from '../../harness/stand-in/state';
import { files } from './agentCases';
import { paging, SCHEMA, send, type Case } from './cases';

const TOOLS_EACH = 20;
const MODEL = 'stand-in/model';

const customers = (count: number) => named(count, 'customer');

function withSpaces(api: StandIn, count: number) {
	api.state.spaces.push(...customers(count).map(({ name }) => newSpace(name)));
	return customers(count);
}

/** As lists, our node gets an item for each customer, and takes the tools from another node. */
const sync = (count: number, shape: 'rows' | 'lists'): Case => ({
	name: `Sync ${count} customers with ${TOOLS_EACH} tools each as ${shape}, unchanged, against ${count * TOOLS_EACH} reads`,
	prepare(api, side) {
		const inputSchema = JSON.stringify(SCHEMA);
		const tools = named(TOOLS_EACH).map(({ name }) => ({ name, url: HOOK_URL, inputSchema }));
		return withSpaces(api, count).flatMap(({ name: customer }, at): Json[] => {
			for (const { name } of tools) api.seed(name, { inputSchema: SCHEMA }, customer);
			if (side === 'ours' && shape === 'lists') return [{ customer, ...(at === 0 && { tools }) }];
			return tools.map((tool) => ({ customer, ...tool }));
		});
	},
	ours: fromItem('sync', {
		space: byName('={{ $json.customer }}'),
		dryRun: false,
		deleteMissing: true,
		options: { ignoreFields: 'customer' },
		...(shape === 'lists' && { definition: "={{ $('Items').first().json.tools }}" }),
	}),
	outputs: count * TOOLS_EACH,
	showsStall: true,
	pairs: count > 50 ? 1 : undefined,
	http: [
		{
			url: '/v1/tools/{{ $json.name }}',
			sendHeaders: true,
			headerParameters: { parameters: [{ name: 'BCTRL-Space', value: '={{ $json.customer }}' }] },
		},
	],
	isDone: (api) => api.writes.length === 0,
});

const name = '={{ $json.name }}';

const KINDS = [
	{
		label: 'Spaces',
		path: '/v1/spaces',
		ours: { resource: 'space', operation: 'getOrCreate', name },
		body: '={{ { name: $json.name } }}',
		seed: (api: StandIn, each: string) => api.state.spaces.push(newSpace(each)),
	},
	{
		label: 'Agents',
		path: '/v1/agents',
		ours: { resource: 'agent', operation: 'upsert', name, model: byId(MODEL) },
		body: `={{ { name: $json.name, model: "${MODEL}" } }}`,
		seed: (api: StandIn, each: string) =>
			api.agents.create(each, api.space(), { requireApprovalForPromotion: true }),
	},
	{
		label: 'secrets',
		path: '/v1/secrets',
		ours: { resource: 'secret', operation: 'upsert', path: '=keys/{{ $json.name }}', value: name },
		body: '={{ { path: "keys/" + $json.name, type: "value", value: $json.name } }}',
		seed: (api: StandIn, each: string) =>
			api.state.secrets.push(newSecret({ path: `keys/${each}`, type: 'value' })),
	},
];

/** HTTP Request only sends each POST, and takes a refusal to mean that the thing exists. */
const provisioning = (count: number): Case[] =>
	KINDS.flatMap(({ label, path, ours, body, seed }) =>
		[false, true].map((exist) => ({
			name: `Set up ${count} ${label} that ${exist ? 'exist' : 'are new'}, against unchecked creates`,
			prepare: (api) => customers(count).filter((each) => !exist || seed(api, each.name)),
			ours,
			http: [
				{ ...send('POST', path, body), options: { response: { response: { neverError: true } } } },
			],
		})),
	);

const list = (resource: string, count: number, seed: (api: StandIn) => unknown): Case => ({
	name: `Set-up: list ${count} ${resource}s`,
	prepare: (api) => [{ seeded: Boolean(seed(api)) }],
	ours: { resource, operation: 'getAll', returnAll: true },
	http: [{ url: `/v1/${resource}s?limit=200`, options: { pagination: { pagination: paging } } }],
	outputs: count,
});

const deleteFiles = (count: number): Case => ({
	name: `Set-up: delete ${count} files`,
	prepare: files(count, 10),
	ours: { resource: 'file', operation: 'delete', fileId: byId('={{ $json.id }}') },
	http: [{ method: 'DELETE', url: '/v1/files/{{ $json.id }}' }],
});

export const customerCases: Case[] = [
	...[50, 500].flatMap((count) => [sync(count, 'rows'), sync(count, 'lists')]),
	...[5, 300].flatMap((count) => [
		...provisioning(count),
		// The organization starts with three.
		list('space', count, (api) => withSpaces(api, count - 3)),
		list('file', count, files(count, 10)),
		deleteFiles(count),
	]),
];
