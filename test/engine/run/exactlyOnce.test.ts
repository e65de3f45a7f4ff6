import fc from 'fast-check';
import { stringify } from 'flatted';

import { until } from '../../../harness/n8n/service';
import { byName, HOOK_URL, named, webhookForm } from '../../../harness/parameters';
import { API_KEY, type Fault } from '../../../harness/stand-in';
import { CONTINUE, ERROR_OUTPUT, RETRY, setUp } from '../../support/engine';
import { first, outage, PROXY_PAGE, THROTTLED } from '../../support/faults';

const create = webhookForm('create');
const oneByOne = { options: { concurrency: 1 } };
const keysOf = (api) => new Set(api.writes.map(({ headers }) => headers['idempotency-key']));

test.concurrent(
	'1,200 mixed writes under faults: none lost, none doubled, all linked',
	async () => {
		const { api, engine } = await setUp();
		const faults: Fault[] = [
			THROTTLED,
			{ status: 500 },
			{ status: 408 },
			PROXY_PAGE,
			'drop',
			'lose',
			'cut',
		];
		const dice = fc.sample(fc.nat(34), { seed: 2027, numRuns: 20_000, unbiased: true });
		api.intercept = () => faults[dice.pop() ?? 0];

		async function step(parameters, items) {
			const { error, items: output } = await engine.run(parameters, { items, node: RETRY });
			expect(error).toBeUndefined();
			expect(output.map(({ pairedItem }) => pairedItem.item)).toEqual([...items.keys()]);
			return output.map(({ json }) => json);
		}
		const all = named(500);
		const tool = byName('={{ $json.name }}');
		const code = { implementationType: 'code', source: '// one' };
		const created = await step({ ...create, ...code }, all.slice(0, 300));
		const synced = await step(webhookForm('upsert', { ...code, source: '// two' }), all.slice(100));
		const updateFields = { description: '={{ $json.name }}' };
		const updated = await step({ operation: 'update', tool, updateFields }, all.slice(0, 300));
		const deleted = await step({ operation: 'delete', tool }, all.slice(0, 200));

		expect(created).toMatchObject(all.slice(0, 300));
		expect(synced).toMatchObject(
			all
				.slice(100)
				.map(({ name }, index) => ({ name, action: index < 200 ? 'updated' : 'created' })),
		);
		expect(updated).toMatchObject(
			all.slice(0, 300).map(({ name }) => ({ name, description: name })),
		);
		expect(deleted).toEqual(
			created.slice(0, 200).map(({ id }) => ({ deleted: true, id, usedBy: [] })),
		);
		expect(Object.keys(api.state.tools)).toHaveLength(300);
		expect(all.slice(200).flatMap(({ name }) => api.stored(name))).toMatchObject(
			all.slice(200).map((_, index) => ({ source: '// two', writes: index < 100 ? 3 : 1 })),
		);
		expect(api.writes.length).toBeGreaterThan(1400);
	},
);

describe('Retry On Fail', () => {
	test.concurrent.each(['2026-10-03', 'unversioned'] as const)(
		'repeats nothing that succeeded on %s',
		async (version) => {
			const { api, engine } = await setUp({ version });
			api.intercept = first([
				undefined,
				undefined,
				{ status: 402, code: 'billing.insufficient_credits' },
			]);
			const output = await engine.output(
				{ ...create, ...oneByOne },
				{ items: named(4), node: RETRY },
			);

			expect(output).toMatchObject(named(4));
			expect(api.writes.map(({ status }) => status)).toEqual([201, 201, 402, 201, 201]);
		},
	);

	test.concurrent(
		'resends an unanswered write as it was, though its expression has changed',
		async () => {
			const { api, engine } = await setUp();
			api.intercept = first(outage('lose'));
			const parameters = webhookForm('upsert', { description: '={{ $now.toMillis() }}' });
			const output = await engine.output(parameters, { items: named(1), node: RETRY });

			expect(output).toMatchObject([{ action: 'created' }]);
			expect(api.stored('tool.n0')).toMatchObject([{ writes: 1 }]);
			expect([api.writes.length, keysOf(api).size]).toEqual([7, 1]);
		},
	);

	test.concurrent(
		'never resends an unanswered write on unversioned, but does after a 429',
		async () => {
			const { api, engine } = await setUp({ version: 'unversioned' });
			api.intercept = first([THROTTLED, 'lose']);
			expect(await engine.failure(create, { items: named(1), node: RETRY })).toMatch(
				/may have taken effect/,
			);
			expect(api.writes).toHaveLength(2);
		},
	);

	test.concurrent('does not let a failed item undo a later one for the same tool', async () => {
		const { api, engine } = await setUp();
		api.intercept = first([{ status: 400, code: 'request.invalid' }]);
		const items = ['old', 'new'].map((text) => ({ name: 'crm.lookup', text }));
		const parameters = webhookForm('upsert', { description: '={{ $json.text }}' });
		const output = await engine.output(parameters, { items, node: { ...RETRY, ...CONTINUE } });

		expect(output).toMatchObject([{ error: expect.any(String) }, { action: 'created' }]);
		expect(api.stored('crm.lookup')).toMatchObject([{ tool: { description: 'new' } }]);
	});

	test.concurrent('leaves no retry record in an execution that succeeded', async () => {
		const { engine } = await setUp();
		const { saved } = await engine.run(create, { items: named(2), node: RETRY });
		expect(saved.executionData?.contextData).toEqual({ 'node:BCTRL': {} });
	});
});

test.concurrent(
	'equal items, loop rounds and separate executions are separate requests',
	async () => {
		const { api, engine } = await setUp();
		const options = { items: [...named(1), ...named(1)], rounds: 2, node: CONTINUE };
		const remove = { operation: 'delete', tool: byName('={{ $json.name }}') };
		await engine.run(remove, options);
		await engine.run(remove, options);
		expect(keysOf(api).size).toBe(8);
	},
);

describe('retries are bounded', () => {
	test.concurrent('an outage is reported after six attempts', async () => {
		const { api, engine } = await setUp();
		api.intercept = () => PROXY_PAGE;
		expect(await engine.failure(create, { items: named(1) })).toMatch(
			/502 with an HTML page.*after 6 attempts/,
		);
		expect(api.requests).toHaveLength(6);
	});

	test.concurrent('a server that is not there is named', async () => {
		const { api, engine } = await setUp();
		await api.close();
		const failure = await engine.failure(create, { items: named(1) });
		expect(failure).toMatch(/^No reply from http:\/\/127.0.0.1:\d+: .*ECONNREFUSED/);
		expect(failure).not.toMatch(/may have taken effect/);
	});

	test.concurrent.each([
		[429, () => '2'],
		[503, () => new Date(Date.now() + 3000).toUTCString()],
	])('Retry-After on a %d is obeyed', async (status, value) => {
		const { api, engine } = await setUp();
		api.intercept = () =>
			api.requests.length > 1 ? undefined : { status, headers: { 'Retry-After': value() } };
		await engine.output(create, { items: named(1) });
		expect(api.requests[1].at - api.requests[0].at).toBeGreaterThanOrEqual(1990);
	});

	test.concurrent('a wait that is too long is reported, and nothing more is sent', async () => {
		const { api, engine } = await setUp();
		api.intercept = () => ({ status: 429, headers: { 'Retry-After': '3600' } });
		const output = await engine.output(
			{ ...create, ...oneByOne },
			{ items: named(3), node: CONTINUE },
		);

		expect(output[2].details.hint).toMatch(/wait of 3600 seconds/);
		expect(api.requests).toHaveLength(1);
	});

	test.concurrent.each([
		[{ limit: 5 }, 3],
		// From both ends
		[{ returnAll: true }, 6],
	])('a cursor that repeats is an error: %j', async (amount, most) => {
		const { api, engine } = await setUp();
		api.intercept = ({ query }) => {
			const nextCursor = query.cursor === 'a' ? 'b' : 'a';
			return { status: 200, text: JSON.stringify({ data: [], nextCursor }) };
		};
		expect(await engine.failure({ operation: 'getAll', ...amount })).toMatch(
			/repeated a page cursor/,
		);
		expect(api.requests.length).toBeLessThanOrEqual(most);
	});
});

describe('a run that ends early', () => {
	test.concurrent(
		'starts nothing new after a failure, and says which items were done',
		async () => {
			const { api, engine } = await setUp();
			api.seed('tool.n3');
			const failure = await engine.failure({ ...create, ...oneByOne }, { items: named(10) });

			expect(failure).toMatch(/\[item 3\].*Items done: 0-2 \(3 of 10/);
			expect(api.writes).toHaveLength(4);
		},
	);

	test.concurrent('sends no more after a wrong key, and fails every item', async () => {
		const { api, engine } = await setUp();
		api.intercept = () => ({ status: 401, code: 'auth.expired', message: 'The key has expired' });
		const { errorItems } = await engine.run(create, { items: named(300), node: ERROR_OUTPUT });

		expect(errorItems.map(({ json }) => json.error)).toEqual(
			Array(300).fill('The key has expired'),
		);
		expect(api.requests.length).toBeLessThanOrEqual(64);
	});

	test.concurrent('Stop ends a wait, starts nothing new, and is no item error', async () => {
		const { api, engine } = await setUp();
		// Were the wait sat out, the node would send its request again before it returns.
		api.intercept = first([{ status: 429, headers: { 'Retry-After': '59' } }]);
		const stopWhen = until('a refusal', () => api.requests[0]?.status);
		const options = { items: named(5), node: CONTINUE, stopWhen };
		const { status, saved } = await engine.run({ ...create, ...oneByOne }, options);
		const [run] = await until('the node to return', () => saved.resultData.runData.BCTRL, 30_000);

		expect([status, run.error?.message]).toEqual(['canceled', 'The execution was canceled']);
		expect(api.requests).toHaveLength(1);
	});
});

test.concurrent('failed items take the error output, each linked to its input', async () => {
	const { api, engine } = await setUp();
	api.seed('tool.n1');
	const items = [...named(3), { name: 'bad' }];
	const { items: done, errorItems } = await engine.run(create, { items, node: ERROR_OUTPUT });

	expect(done.map(({ pairedItem }) => pairedItem.item)).toEqual([0, 2]);
	expect(errorItems).toMatchObject([
		{
			pairedItem: { item: 1 },
			json: {
				error: expect.stringContaining('"tool.n1", which another tool'),
				details: {
					code: 'tool.name_conflict',
					hint: expect.any(String),
					requestId: expect.any(String),
				},
			},
		},
		{
			pairedItem: { item: 3 },
			json: { details: { hint: expect.stringContaining('Try "my.bad"') } },
		},
	]);
});

test.concurrent(
	"the server's words survive n8n's rewording, and stay text in the editor",
	async () => {
		const { api, engine } = await setUp();
		api.intercept = () => ({ status: 403, code: '<b>x</b>', message: 'Needs updatePermissions' });
		const { error } = await engine.run(create, { items: named(1) });
		expect(error.message).toBe('Needs updatePermissions [item 0]');
		expect(error.description).toContain('Code: &lt;b>x&lt;/b>');
	},
);

describe('the key appears nowhere in a saved execution', () => {
	const echoes: Array<[string, Fault]> = [
		['a refusal', { status: 400, code: API_KEY, message: `Bad header: Bearer ${API_KEY}` }],
		['escaped JSON', { status: 400, text: JSON.stringify({ error: API_KEY }).replace('/', '\\/') }],
		['a page', { status: 400, text: `<p>${API_KEY}</p>` }],
		[
			'a redirect',
			{ status: 302, text: '', headers: { Location: `/?k=${encodeURIComponent(API_KEY)}` } },
		],
		[
			'a success',
			{ status: 201, text: JSON.stringify({ id: 'a', name: 'a.b', description: API_KEY }) },
		],
		['a broken connection', 'drop'],
	];
	const modes = [{}, CONTINUE, ERROR_OUTPUT, { type: 'n8n-nodes-bctrl.bctrlTool' }];

	test.concurrent.each(echoes)('after %s', async (_name, fault) => {
		const { api, engine } = await setUp({ version: 'unversioned' });
		api.intercept = () => fault;
		for (const node of modes) {
			const { saved } = await engine.run(create, { items: named(1), node });
			expect(stringify(saved)).not.toContain('bctrl_marker');
		}
		expect(api.requests).toHaveLength(modes.length);
	});

	test.concurrent('and its mask is never written back in its place', async () => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', {
			implementation: { type: 'webhook', url: `${HOOK_URL}?k=${API_KEY}` },
		});
		const parameters = {
			operation: 'update',
			tool: byName('crm.lookup'),
			updateFields: { timeoutMs: 1 },
		};

		expect(await engine.failure(parameters)).toMatch(/in place of the key/);
		expect(api.writes).toEqual([]);
	});
});
