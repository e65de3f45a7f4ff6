import { byId, byName, fromItem, HOOK_URL, named } from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import { newId, newSecret, newSpace, newSubaccount, type Json } from '../../harness/stand-in/state';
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

function addSubaccount({ state }: StandIn, name: string): Json {
	const id = newId('sub');
	return (state.subaccounts[id] = newSubaccount({ id, name }));
}

const name = '={{ $json.name }}';

const KINDS = [
	{
		label: 'subaccounts',
		path: '/v1/subaccounts',
		ours: { resource: 'subaccount', operation: 'getOrCreate', name },
		body: '={{ { name: $json.name } }}',
		seed: addSubaccount,
	},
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

function addAgent(api: StandIn, each: string): Json {
	const stored = api.agents.create(each, api.space());
	api.agents.addVersion(stored, { instructions: 'New', requireApprovalForPromotion: false });
	return stored.agent;
}

function addSpace({ state }: StandIn, each: string): Json {
	state.spaces.push(newSpace(each));
	return state.spaces.at(-1);
}

function addSecret({ state }: StandIn, path: string): Json {
	state.secrets.push(newSecret({ path, type: 'value' }));
	return state.secrets.at(-1);
}

type Add = (api: StandIn, name: string) => Json;

const withIds = (count: number, add: Add) => (api: StandIn) =>
	customers(count).map((each) => ({ ...each, id: add(api, each.name).id }));

const id = byId('={{ $json.id }}');

const addArchived: Add = (api, each) =>
	Object.assign(addSubaccount(api, each), { status: 'archived' });

const REMOVALS: Array<[resource: string, form: Json, add: Add, addGone?: Add]> = [
	['agent', { agent: id }, addAgent],
	['secret', { path: name }, addSecret],
	['space', { space: id, withContents: true }, addSpace],
	['subaccount', { operation: 'archive', subaccount: id }, addSubaccount, addArchived],
];

const removals = (count: number): Case[] =>
	REMOVALS.flatMap(([resource, form, add, addGone = () => ({ id: newId('sp') })]) =>
		[false, true].map((isGone) => ({
			name: `Life: remove ${count} ${resource}s${isGone ? ' that are gone' : ''}`,
			prepare: withIds(count, isGone ? addGone : add),
			ours: { resource, operation: 'delete', ...form },
			http: [
				{
					method: form.operation ? 'POST' : 'DELETE',
					url: `/v1/${resource}s/{{ $json.id }}${form.operation ? '/archive' : ''}`,
					options: { response: { response: { neverError: isGone } } },
				},
			],
		})),
	);

const life = (count: number): Case[] => [
	...removals(count),
	{
		name: `Life: remove ${count} spaces if they are empty, against unchecked deletes`,
		prepare: withIds(count, addSpace),
		ours: { resource: 'space', operation: 'delete', space: id },
		http: [{ method: 'DELETE', url: '/v1/spaces/{{ $json.id }}' }],
	},
	...[false, true].map((isSet) => ({
		name: `Life: cap ${count} spaces${isSet ? ' that have the cap' : ''}, against unchecked writes`,
		prepare: withIds(count, (api, each) => {
			const space = addSpace(api, each);
			if (isSet) api.state.spendingCaps[space.id] = 5000;
			return space;
		}),
		ours: { resource: 'space', operation: 'getOrCreate', name, options: { monthlyLimit: 50 } },
		http: [
			send(
				'PATCH',
				'/v1/spaces/{{ $json.id }}/spending-cap',
				'={{ { currency: "USD", amount: 5000 } }}',
			),
		],
	})),
	{
		name: `Life: promote a version of ${count} Agents, against unchecked writes`,
		prepare: withIds(count, addAgent),
		ours: { resource: 'agent', operation: 'promote', agent: id, version: 2 },
		http: [send('POST', '/v1/agents/{{ $json.id }}/versions/2/promote', '{}')],
	},
	{
		name: `Life: list the versions of ${count} Agents`,
		prepare: withIds(count, addAgent),
		ours: { resource: 'agent', operation: 'getVersions', agent: id, limit: 1 },
		http: [{ url: '/v1/agents/{{ $json.id }}/versions?limit=1' }],
	},
];

export const customerCases: Case[] = [
	...[50, 500].flatMap((count) => [sync(count, 'rows'), sync(count, 'lists')]),
	...[5, 300].flatMap((count) => [
		...provisioning(count),
		// The organization starts with three.
		list('space', count, (api) => withSpaces(api, count - 3)),
		list('file', count, files(count, 10)),
		deleteFiles(count),
		// It starts with two of each.
		list('secret', count, withIds(count - 2, addSecret)),
		list('subaccount', count, withIds(count - 2, addSubaccount)),
		...life(count),
	]),
];
