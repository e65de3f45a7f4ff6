import { stringify } from 'flatted';

import { byId, byName, fromItem, HOOK_URL, named } from '../../../harness/parameters';
import { CONTINUE, FOR_MODEL, setUp } from '../../support/engine';

const name = '={{ $json.name }}';
const space = { resource: 'space', operation: 'getOrCreate', name };
const secret = { resource: 'secret', operation: 'upsert', path: name, value: 'hush-1' };
const agent = { resource: 'agent', operation: 'upsert', name, model: byId('maker/large') };
const rows = (...names: string[]) => ({ items: names.map((name) => ({ name })) });
const actionsOf = (output) => output.map(({ action }) => action);

describe.each([
	['space', space, 'unchanged'],
	['secret', secret, 'kept'],
	['agent', agent, 'unchanged'],
])('a %s', (kind, form, same) => {
	test.concurrent('is made once by many items, and then only read', async () => {
		const { api, engine } = await setUp();
		const output = await engine.output(form, rows('one', 'two', ' one\n'));
		expect(actionsOf(output)).toEqual(['created', 'created', same]);
		expect([output[2][kind].id, api.writes.length]).toEqual([output[0][kind].id, 2]);

		api.requests = [];
		expect(actionsOf(await engine.output(form, rows('one', 'one')))).toEqual([same, same]);
		expect(api.requests.map(({ method }) => method)).toEqual(['GET']);
	});

	test.concurrent('is made once by two executions that both find none', async () => {
		const { api, engine } = await setUp();
		const { promise: bothAsk, resolve } = deferred();
		api.intercept = async ({ method }) => {
			if (api.writes.length === 2) resolve();
			if (method === 'POST') await bothAsk;
		};
		const runs = await Promise.all([1, 2].map(() => engine.output(form, rows('one'))));
		expect(actionsOf(runs.flat()).sort()).toEqual(['created', same]);
		expect(runs[0][0][kind].id).toBe(runs[1][0][kind].id);
	});

	test.concurrent('is still reported as created by a retry', async () => {
		const { api, engine } = await setUp();
		api.intercept = ({ body }) => (body?.includes('two') ? { status: 400 } : undefined);
		const { saved } = await engine.run(
			{ ...form, options: { concurrency: 1 } },
			rows('one', 'two'),
		);
		api.intercept = () => {};
		const retried = await engine.output(
			{ ...form, options: { concurrency: 1 } },
			{ retryOf: saved },
		);
		expect(actionsOf(retried)).toEqual(['created', 'created']);
		expect(api.writes.filter(({ status }) => status === 201)).toHaveLength(2);
	});

	test.concurrent('is not made beside one that differs only in letter case', async () => {
		const { api, engine } = await setUp();
		await engine.output(form, rows('acme'));
		expect(await engine.failure(form, rows('acme.new', 'Acme'))).toMatch(
			/"Acme" differs from "acme"/,
		);
		expect(api.writes).toHaveLength(1);
	});

	test.concurrent('with a name that BCTRL would refuse comes with one that it takes', async () => {
		const { api, engine } = await setUp();
		const refused = kind === 'secret' ? ['/Müller & Co/key'] : ['acme_inc', crypto.randomUUID()];
		const { output } = await engine.run(form, { ...rows(...refused), node: CONTINUE });
		expect(api.writes).toEqual([]);
		const advised = output.map(({ details }) => details.hint.match(/such as "(.*)"/)[1]);
		expect(actionsOf(await engine.output(form, rows(...advised)))).toEqual(
			refused.map(() => 'created'),
		);
	});
});

test.concurrent.each([
	[{ resource: 'file', operation: 'getAll', filters: { prefix: '={{ $json.name }}' } }, ['a/', '']],
	[
		{ operation: 'delete', tool: byName('crm.a'), space: byName('={{ $json.name }}') },
		['staging', ''],
	],
	[{ resource: 'space', operation: 'getOrCreate', name: '={{ $json.name }}' }, ['Acme', '#N/A']],
	[
		{ resource: 'space', operation: 'getOrCreate', name: '={{ $json.name }}' },
		['Acme', 'Büro\u00a0東京'],
	],
])('a damaged cell stops %j', async (form, names) => {
	const { api, engine } = await setUp();
	api.seed('crm.a');
	const { error } = await engine.run(form, rows(...names));
	expect(error.message).toMatch(/(is blank|formula error|or spacing).*item 1/);
	expect([api.writes, error.node.parameters]).toEqual([[], {}]);
});

function deferred() {
	let resolve;
	return { promise: new Promise((done) => (resolve = done)), resolve };
}

test.concurrent(
	'a Space is found by any name that it can be made with, and made by nothing else',
	async () => {
		const { api, engine } = await setUp();
		await engine.output(space, rows('A/B Tests?'));
		const [made] = await engine.output({ ...agent, space: byName('A/B Tests?') }, rows('helper'));
		expect(made.agent.spaceId).toBe(api.space('A/B Tests?'));
		expect(await engine.failure({ ...agent, space: byName('A/B') }, rows('helper'))).toMatch(
			/no Space/,
		);

		api.state.spaces[1].status = 'deleting';
		const listed = await engine.output({ resource: 'space', operation: 'getAll' });
		expect(listed.map(({ space }) => space.name)).toEqual(['A/B Tests?', 'Büro 東京', 'main']);
	},
);

describe('a secret', () => {
	const valueIn = (api) => api.state.secrets.at(-1).value;

	test.concurrent('is replaced only with Overwrite, once, and never if it is a login', async () => {
		const { api, engine } = await setUp();
		await engine.output(secret, rows('a/key'));
		await engine.output({ ...secret, value: 'hush-2' }, rows('a/key'));
		expect(valueIn(api)).toBe('hush-1');

		const overwrite = { ...secret, value: 'hush-2\n', overwrite: true };
		const output = await engine.output(overwrite, rows('a/key', 'secret:a/key#value'));
		expect([actionsOf(output), valueIn(api), api.writes.length]).toEqual([
			['updated', 'kept'],
			'hush-2',
			2,
		]);
		expect(await engine.failure(overwrite, rows('logins/shop'))).toMatch(/is a login/);
	});

	test.concurrent('that two items give different values is refused', async () => {
		const { api, engine } = await setUp();
		const form = { ...secret, path: 'a/key', value: name };
		const { output } = await engine.run(form, { ...rows('hush-1', 'hush-2'), node: CONTINUE });
		expect(output.map(({ error }) => error)).toEqual(
			Array(2).fill('"a/key" has different values, in items 0, 1'),
		);
		expect(api.writes).toEqual([]);
	});

	test.concurrent.each([400, 401, 409, 500, 201])(
		'leaves no trace of its value when the server repeats it in a %i',
		async (status) => {
			const traces: string[] = [];
			for (const value of ['hush-1', 'hush-2']) {
				const { api, engine } = await setUp();
				const error = {
					message: `Bad: ${btoa(value)}`,
					hint: value,
					details: { value },
					code: 'x.uncertain',
				};
				const reply =
					status === 201 ? { id: 'sec_1', path: 'a/key', type: 'value', value } : { error };
				api.intercept = ({ method }) =>
					method === 'POST' ? { status, text: JSON.stringify(reply) } : undefined;
				const {
					saved,
					output,
					error: thrown,
				} = await engine.run({ ...secret, value }, rows('a/key'));
				const record = saved.executionData?.contextData;
				expect(stringify([output, thrown?.message, thrown?.description, record])).not.toMatch(
					/hush|aHVzaC/,
				);
				traces.push(JSON.stringify(record).replace(/[\da-f-]{36}/g, ''));
			}
			// A hash of the value would differ.
			expect(traces[0]).toBe(traces[1]);
		},
	);

	test.concurrent('is not shown from the details of a refusal that has no message', async () => {
		const { api, engine } = await setUp();
		const text = JSON.stringify({
			error: { code: 'request.invalid', details: { value: 'hush-1' } },
		});
		api.intercept = ({ method }) => (method === 'POST' ? { status: 400, text } : undefined);
		const failure = await engine.failure(secret, rows('a/key'));
		expect(failure).toMatch(/answered 400.*Code: request.invalid/);
		expect(failure).not.toContain('hush');
	});

	test.concurrent('cannot be written by a model', async () => {
		const { api, engine } = await setUp();
		const [{ error }] = await engine.output(secret, { ...rows('a/key'), node: FOR_MODEL });
		expect([error, api.requests]).toEqual(['An AI agent may not run this operation', []]);
	});
});

describe('an Agent', () => {
	async function withAgent(settings = {}) {
		const { api, engine } = await setUp();
		const tool = api.seed('crm.lookup');
		const kept = {
			tools: [tool.id],
			scope: { budgetUsd: 5 },
			instructions: 'Be brief',
			memory: 'none',
		};
		const stored = api.agents.create('helper', api.space(), { ...kept, ...settings });
		return { api, engine, kept, stored };
	}

	test.concurrent('keeps its tools, its scope and what the form leaves empty', async () => {
		const { engine, kept, stored } = await withAgent();
		const output = await engine.output(
			{ ...agent, requireApproval: false },
			rows('helper', 'helper'),
		);
		expect(actionsOf(output)).toEqual(['promoted', 'unchanged']);
		expect(stored.agent.version).toMatchObject({ ...kept, model: 'maker/large', version: 2 });
	});

	test.concurrent(
		'that requires approval gets one draft, also when that is turned off',
		async () => {
			const { engine, stored } = await withAgent({ requireApprovalForPromotion: true });
			const form = { ...agent, requireApproval: false, instructions: 'One\r\ntwo' };
			for (const instructions of ['One\r\ntwo', 'One\ntwo']) {
				expect(await engine.failure({ ...form, instructions }, rows('helper'))).toMatch(
					/version 2, which needs approval/,
				);
			}
			const [{ action }] = await engine.output(
				{ ...form, options: { approve: true } },
				rows('helper'),
			);
			expect([action, stored.agent.promotedVersion, stored.versions.length]).toEqual([
				'promoted',
				2,
				2,
			]);
		},
	);

	test.concurrent("does not put someone else's draft live", async () => {
		const { api, engine, kept, stored } = await withAgent();
		api.agents.addVersion(stored, {
			...kept,
			instructions: 'Theirs',
			requireApprovalForPromotion: false,
		});
		const form = { ...agent, requireApproval: false };
		expect(await engine.failure(form, rows('helper'))).toMatch(/also changes instructions/);
		await engine.output({ ...form, options: { replaceDraft: true } }, rows('helper'));
		expect(stored.agent.version).toMatchObject({ instructions: 'Be brief', model: 'maker/large' });
	});

	test.concurrent('has its models offered in a list', async () => {
		const { api, engine } = await setUp();
		const { results } = await engine.load('searchModels', agent, 'large');
		expect(results).toEqual([{ name: 'Large (supported)', value: 'maker/large' }]);

		// Without Plain, which takes no tools.
		const all = await engine.load('searchModels', {
			...agent,
			options: { subaccount: byId('acme') },
		});
		expect(all.results.map((row) => row.name)).toEqual([
			'Private (supported, needs your own key)',
			'Stand-in (recommended)',
			'Small (supported)',
			'Large (supported)',
		]);
		expect(api.requests.at(-1)?.headers).not.toHaveProperty('bctrl-subaccount-id');
	});
});

test.concurrent(
	'the requests of a Sync grow with its customers, and not with their tools',
	async () => {
		const { api, engine } = await setUp();
		const customers = named(6, 'customer').map(({ name }) => name);
		await engine.output(space, rows(...customers));
		const items = customers.flatMap((customer) =>
			named(20).map(({ name }) => ({ customer, name, url: HOOK_URL })),
		);
		const sync = fromItem('sync', {
			...{ space: byName('={{ $json.customer }}'), dryRun: false, deleteMissing: true },
			options: { ignoreFields: 'customer' },
		});
		await engine.output(sync, { items });
		api.requests = [];
		expect(new Set(actionsOf(await engine.output(sync, { items })))).toEqual(
			new Set(['unchanged']),
		);
		expect(api.requests).toHaveLength(1 + customers.length);
	},
);

test.concurrent('files are listed by the start of their path, and deleted once', async () => {
	const { api, engine } = await setUp();
	for (const path of ['in/a', 'in/b', 'out/in/c']) {
		api.files.add({ filename: 'x', path, bytes: Buffer.from('x') }, api.space());
	}
	const items = await engine.output({
		resource: 'file',
		operation: 'getAll',
		filters: { prefix: '/in/' },
	});
	expect(items.map(({ file }) => [file.path, file.downloadUrl])).toEqual([
		['in/b', undefined],
		['in/a', undefined],
	]);

	const remove = { resource: 'file', operation: 'delete', fileId: byId('={{ $json.file.id }}') };
	api.intercept = () => (api.writes.length === 1 ? 'lose' : undefined);
	expect(await engine.output(remove, { items })).toEqual(
		items.map(({ file: { id } }) => ({ deleted: true, id })),
	);
	expect(Object.values(api.state.files).map(({ file }) => file.path)).toEqual(['out/in/c']);
	expect(await engine.output(remove, { items })).toMatchObject([
		{ deleted: false },
		{ deleted: false },
	]);
});

test.concurrent("a task's calls are listed apart from those of others", async () => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	api.calls.behaviours.set('crm.lookup', () => 'Done');
	api.agents.create('helper', api.space(), { tools: ['crm.lookup'] });
	const run = { resource: 'task', operation: 'run', agent: byName('helper'), instruction: 'Go' };
	const [{ task }] = await engine.output(run, { items: [{}, {}] });
	const list = { resource: 'toolCall', operation: 'getAll', filters: { taskId: byId(task.id) } };
	expect((await engine.output(list)).map(({ call }) => call.taskId)).toEqual([task.id]);
	expect(await engine.failure({ ...list, space: byName('staging') })).toMatch(/has no task/);
});
