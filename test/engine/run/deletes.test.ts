import { byId, byName, named } from '../../../harness/parameters';
import type { StandIn } from '../../../harness/stand-in';
import { newSecret, newSpace } from '../../../harness/stand-in/state';
import { properties } from '../../../nodes/Bctrl/operations';
import { FOR_MODEL, RETRY, setUp } from '../../support/engine';
import { first, outage } from '../../support/faults';

const name = '={{ $json.name }}';
const rows = (...names: string[]) => ({ items: names.map((name) => ({ name })) });

/** Each makes one of that name, and gives its ID. */
const MAKERS: Record<string, (api: StandIn, name: string) => string> = {
	agent: (api, name) => api.agents.create(name, api.space()).agent.id,
	secret: ({ state }, path) =>
		state.secrets[state.secrets.push(newSecret({ path, type: 'value' })) - 1].id,
	space: ({ state }, name) => state.spaces[state.spaces.push(newSpace(name)) - 1].id,
	subaccount({ state }, id) {
		state.spaces.push(newSpace('main', true, id));
		return id;
	},
};

describe.each([
	['agent', 'delete', { agent: byName(name) }],
	['secret', 'delete', { path: name }],
	['space', 'delete', { space: byName(name), withContents: true }],
	['subaccount', 'archive', { subaccount: byId(name) }],
])('%s > %s', (resource, operation, fields) => {
	const form = { resource, operation, ...fields };
	const done = `${operation}d`;
	const make = MAKERS[resource];

	test.concurrent('removes what is named once, and then costs one list', async () => {
		const { api, engine } = await setUp();
		const [one, two] = ['one', 'two', 'other'].map((each) => make(api, each));
		expect(await engine.output(form, rows('one', 'two', 'one'))).toEqual([
			{ [done]: true, id: one },
			{ [done]: true, id: two },
			{ [done]: false, id: one },
		]);
		expect(api.writes.map(({ status }) => status)).toEqual([200, 200]);

		api.requests = [];
		// An archived subaccount is in a list of its own, and an unknown one is refused.
		const isKept = resource === 'subaccount';
		const again = await engine.output(form, {
			items: [{ name: 'one' }, ...named(isKept ? 0 : 299)],
		});
		expect(again.filter((each) => each[done] !== false)).toEqual([]);
		expect(again[0].id).toBe(isKept ? one : null);
		expect(api.requests.map(({ method }) => method)).toEqual(isKept ? ['GET', 'GET'] : ['GET']);
	});

	test.concurrent.each(['', ' ', '(none)', '#REF!', 'ONE'])(
		'removes nothing if a cell is "%s"',
		async (cell) => {
			const { api, engine } = await setUp();
			make(api, 'one');
			expect(await engine.failure(form, rows('one', cell))).toContain('[item 1]');
			expect(api.writes).toEqual([]);
		},
	);

	test.concurrent('is still reported by a retry, after its reply was lost', async () => {
		const { api, engine } = await setUp();
		const id = make(api, 'one');
		api.intercept = first(outage('lose'));
		const output = await engine.output(form, { ...rows('one'), node: RETRY });
		expect(output).toEqual([{ [done]: true, id }]);
		expect(new Set(api.writes.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
	});

	test.concurrent('is neither offered to a model nor run by one', async () => {
		const { api, engine } = await setUp();
		make(api, 'one');
		const [{ error }] = await engine.output(form, { ...rows('one'), node: FOR_MODEL });
		expect([error, api.requests]).toEqual([expect.stringMatching(/may not run/), []]);
		const dropdown = properties.find(
			(each) => each.name === 'operation' && each.displayOptions?.show?.resource?.[0] === resource,
		);
		const hidden = { value: operation, displayOptions: { hide: { '@tool': [true] } } };
		expect(dropdown?.options).toContainEqual(expect.objectContaining(hidden));
	});
});

test.concurrent("a retry leaves alone a new Agent that has the deleted one's name", async () => {
	const { api, engine } = await setUp();
	const form = {
		resource: 'agent',
		operation: 'delete',
		agent: byName(name),
		options: { concurrency: 1 },
	};
	const [one, two] = ['one', 'two'].map((each) => MAKERS.agent(api, each));
	api.intercept = first([undefined, { status: 400 }]);
	const { saved } = await engine.run(form, rows('one', 'two'));
	const namesake = MAKERS.agent(api, 'one');
	expect(await engine.output(form, { retryOf: saved })).toEqual([
		{ deleted: true, id: one },
		{ deleted: true, id: two },
	]);
	expect(Object.keys(api.state.agents)).toEqual([namesake]);
});

test.concurrent('an Agent is deleted by its ID too, and only in the chosen Space', async () => {
	const { api, engine } = await setUp();
	const { id } = api.agents.create('one', api.space('staging')).agent;
	const form = { resource: 'agent', operation: 'delete', agent: byId(id) };
	expect(await engine.output(form)).toEqual([{ deleted: false, id }]);
	expect(await engine.output({ ...form, space: byName('staging') })).toEqual([
		{ deleted: true, id },
	]);
});

test.concurrent('secrets are listed by the start of their path, without a value', async () => {
	const { api, engine } = await setUp();
	const secret = newSecret({ path: 'signing/a', type: 'value', value: 'hush' });
	api.state.secrets.push(secret);
	const form = { resource: 'secret', operation: 'getAll', filters: { prefix: 'signing/' } };
	const shown = [{ secret: { id: secret.id, path: 'signing/a', type: 'value', version: 1 } }];
	expect(await engine.output(form)).toEqual(shown);

	const text = JSON.stringify({ data: [secret], nextCursor: null });
	api.intercept = () => ({ status: 200, text });
	expect(await engine.output(form)).toEqual(shown);
});
