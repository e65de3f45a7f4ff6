import { approved } from '../../../support/toolRows';
import { namesIn, NO_FIELDS, planOf, rows, withTools } from '../../../support/toolRows';
import fc from 'fast-check';

import { until } from '../../../../harness/n8n/service';
import {
	byId,
	byName,
	fromItem,
	HOOK_URL,
	named,
	TURN_ID,
	webhookForm,
} from '../../../../harness/parameters';
import type { Json } from '../../../../harness/stand-in/state';
import { CONTINUE, ERROR_OUTPUT, RETRY, setUp } from '../../../support/engine';
import { first } from '../../../support/faults';

const SERVED = {
	type: 'webhook',
	url: `https://n8n.example.com/webhook/1/webhook?token=${'a'.repeat(64)}`,
};

const sync = (more = {}) =>
	fromItem('sync', { dryRun: false, deleteMissing: true, namespace: 'crm', ...more });

describe.each([
	['2026-10-03', 'authSecret', 'secret:a#value'],
	['unversioned', 'authSecretName', 'a'],
] as const)('on %s', (version, secretKey, secret) => {
	const settings = fc.record(
		{
			description: fc.constantFrom('One', 'Two'),
			timeoutMs: fc.constantFrom(30_000, 5),
			runtimeTypes: fc.shuffledSubarray(['browser', 'desktop']),
			inputSchema: fc.constantFrom(NO_FIELDS, { type: 'object', required: ['a'] }),
			outputSchema: fc.constantFrom({}, { type: 'array' }),
			url: fc.constantFrom(HOOK_URL, `${HOOK_URL}/2`),
			secret: fc.constant(secret),
			source: fc.constantFrom('// one', '// two'),
		},
		{ requiredKeys: ['url', 'source'] },
	);
	const setOf = (...names: string[]) =>
		fc.dictionary(fc.constantFrom(...names), settings, { minKeys: 1 });
	const OWN = ['crm.a', 'crm.b', 'crm.c.d', 'crm.code', 'crm.code2'];
	const OTHERS = ['crm_a', 'crmx.a', 'shop.crm.a'];

	const body = (name: string, { url, secret, source, timeoutMs, ...rest }: Json) => ({
		name,
		...rest,
		implementation: name.includes('code')
			? { type: 'code', source, timeoutMs }
			: { type: 'webhook', url, timeoutMs, [secretKey]: secret },
	});
	const DEFAULTS = { description: '', runtimeTypes: [], inputSchema: NO_FIELDS, outputSchema: {} };

	test('for any state and any set: the plan is what happens, and the Space then matches', async () => {
		const { api, engine } = await setUp({ version });
		const snapshot = (names) => structuredClone(names.flatMap((name) => api.stored(name)));
		api.seed('crm.a', {}, 'staging');
		const space = byId(api.space());

		const property = fc.asyncProperty(
			setOf(...OWN, ...OTHERS),
			setOf(...OWN),
			async (before, wanted) => {
				const inSpace = () =>
					Object.values(api.state.tools).filter(({ tool }) => tool.spaceId === api.space());
				for (const stored of inSpace()) api.tools.delete(stored);
				const staging = snapshot(['crm.a']);
				for (const [name, each] of Object.entries(before)) api.seed(name, body(name, each));
				const others = snapshot(OTHERS);
				const items = Object.entries(wanted).map(([name, each]) => body(name, each));
				api.requests = [];

				const plan = await engine.output(sync({ space, dryRun: true }), { items });
				expect(api.writes).toEqual([]);
				const done = await engine.output(
					sync({ space, options: { approvedPlan: plan[0].planId } }),
					{ items },
				);
				expect(done).toEqual(
					plan.map((each) => ({
						...each,
						id: each.id ?? expect.any(String),
						blocked: undefined,
						dryRun: false,
					})),
				);

				const own = inSpace().filter(({ tool }) => OWN.includes(tool.name));
				expect(own.map(({ tool }) => tool.name).sort()).toEqual(Object.keys(wanted).sort());
				for (const { tool, source } of own) {
					const { implementation, ...expected } = body(tool.name, wanted[tool.name]);
					const { runtimeTypes, ...fields } = { ...DEFAULTS, ...expected };
					expect(tool).toEqual({ ...tool, ...fields });
					expect(tool.runtimeTypes.toSorted()).toEqual(runtimeTypes.toSorted());
					expect([
						tool.implementation.url,
						source,
						tool.implementation.timeoutMs,
						tool.implementation[secretKey] ?? undefined,
					]).toEqual([
						implementation.url,
						implementation.source,
						implementation.timeoutMs ?? 30_000,
						implementation[secretKey] ?? (source ? undefined : before[tool.name]?.secret),
					]);
				}
				expect(snapshot(OTHERS)).toEqual(others);
				expect(snapshot(['crm.a'])[0]).toEqual(staging[0]);

				api.requests = [];
				await engine.output(sync({ space }), { items });
				expect(api.writes.map(({ body }) => JSON.parse(String(body)).implementation?.type)).toEqual(
					items.filter(({ name }) => name.includes('code')).map(() => 'code'),
				);
			},
		);
		await fc.assert(property, { seed: 14, numRuns: 40 });
	});
});

test('by default it shows the plan, says that nothing was written, and deletes nothing', async () => {
	const { api, engine } = await withTools('crm.old', 'crm.same');
	const changed = api.seed('crm.changed', { description: 'By hand', inputSchema: NO_FIELDS });
	const { output, hints } = await engine.run(fromItem('sync'), {
		items: rows('crm.new', 'crm.changed', 'crm.same'),
	});

	const plan = {
		dryRun: true,
		planId: output[0].planId,
		spaceId: changed.spaceId,
		spaceName: 'main',
	};
	expect(output).toEqual([
		{
			action: 'created',
			name: 'crm.new',
			id: null,
			changes: {},
			summary: expect.stringMatching(/^Create crm.new in the Space "main": url "https:/),
			...plan,
		},
		{
			action: 'updated',
			name: 'crm.changed',
			id: changed.id,
			changes: { description: { from: 'By hand', to: '' } },
			summary: 'Update crm.changed in the Space "main": description from "By hand" to ""',
			...plan,
		},
		expect.objectContaining({ action: 'unchanged' }),
	]);
	expect(hints).toEqual([
		expect.stringMatching(/nothing was written.*creates 1, updates 1 and deletes 0/),
		expect.stringMatching(/no row.*crm.old$/),
	]);
	expect(api.writes).toEqual([]);
});

test('the hint names the changes among many tools, and counts rewrites of code apart', async () => {
	const { api, engine } = await withTools(...named(100, 'crm').map(({ name }) => name));
	const code = { implementation: { type: 'code', source: '// one' }, inputSchema: NO_FIELDS };
	for (const name of ['crm.code', 'crm.code2']) api.seed(name, code);
	const items: Json[] = [
		...rows(...named(99, 'crm').map(({ name }) => name), 'new'),
		{ name: 'code', source: '// one' },
		{ name: 'code2', source: '// one', timeoutMs: 5000 },
	];
	items[57].description = 'Edited';
	const { output, hints } = await engine.run(sync({ dryRun: true, maxDeletions: 1 }), { items });

	expect(hints.map((hint) => hint.split('<br>'))).toEqual([
		[
			'Dry run: nothing was written. The plan creates 1, updates 3 and deletes 1.',
			'<b>Deletes:</b> crm.n99',
			'<b>Creates:</b> crm.new',
			'<b>Updates:</b> crm.n57 (description), crm.code (source), crm.code2 (source, timeoutMs)',
			"To apply it, turn off 'Dry Run'.",
		],
	]);
	expect(Object.keys(output[57]).slice(0, 3)).toEqual(['action', 'name', 'changes']);
});

test("what matters comes first in a saved tool and in a task's output too", async () => {
	const { api, engine } = await setUp();
	const [saved] = await engine.output(fromItem('upsert'), { items: rows('crm.a') });
	expect(Object.keys(saved).slice(0, 3)).toEqual(['action', 'name', 'changes']);

	api.agents.create('helper', api.space());
	const run = { resource: 'task', operation: 'run', agent: byName('helper'), instruction: 'Go' };
	const [done] = await engine.output({ ...run, options: { downloadFiles: false } });
	expect([Object.keys(done), Object.keys(done.task).slice(0, 3)]).toEqual([
		['result', 'task'],
		['id', 'status', 'inputRequest'],
	]);
});

test('names get the namespace, blank rows are skipped, equal rows count once, and deletions come last', async () => {
	const { api, engine } = await withTools('crm.z', 'crm.old');
	api.seed('crm.served', { implementation: SERVED });
	const items = [
		{ row_number: 2, name: '', url: ' ' },
		...rows('lookup', 'crm.note', 'crm.lookup'),
		{},
	];
	const { items: output } = await engine.run(
		await approved(engine, sync({ namespace: ' crm.' }), items),
		{ items },
	);

	expect(planOf(output.map(({ json }) => json))).toEqual([
		'created crm.lookup',
		'created crm.note',
		'deleted crm.old',
		'deleted crm.z',
	]);
	expect(output.map(({ pairedItem }) => pairedItem)).toEqual([
		{ item: 1 },
		{ item: 2 },
		{ item: 1 },
		{ item: 1 },
	]);
	expect(api.writes.map(({ method }) => method)).toEqual(['POST', 'POST', 'DELETE', 'DELETE']);
	expect(namesIn(api)).toEqual(['crm.lookup', 'crm.note', 'crm.served']);
});

test("the form's fields skip a blank row too, but not one whose column was renamed", async () => {
	const { engine } = await withTools();
	const parameters = webhookForm('sync');
	expect(planOf(await engine.output(parameters, { items: [{ name: '' }, ...named(1)] }))).toEqual([
		'created tool.n0',
	]);
	expect(await engine.failure(parameters, { items: [{ Tool: 'a.b' }] })).toMatch(
		/'Name' has an expression/,
	);
});

test("a code tool's changes say why it is written, and a workflow tool is not called unchanged", async () => {
	const { engine } = await withTools();
	const items = [
		{ name: 'code', source: '// one' },
		{ name: 'turn', sourceTurnId: TURN_ID },
	];
	await engine.output(sync(), { items });
	expect(await engine.output(sync(), { items })).toMatchObject([
		{
			action: 'updated',
			changes: { source: { from: expect.stringMatching(/never returns source/) } },
		},
		{ action: 'unverified', warning: expect.any(String) },
	]);
});

describe.each([{}, CONTINUE, ERROR_OUTPUT, { type: 'n8n-nodes-bctrl.bctrlTool' }])(
	'nothing is deleted, with %j,',
	(node) => {
		const renamed = [{ name: 'crm.a', Link: HOOK_URL }];

		test.each<[string, object, object[], RegExp]>([
			['for no definitions', {}, [{}, { row_number: 3 }], /no tool definitions/],
			['after a column was renamed', {}, renamed, /has .{1,2}Link/],
			['beside one invalid row', {}, [...rows('a'), { name: 'b', url: 'nowhere' }], /not an http/],
			[
				'for one name with two definitions',
				{},
				[...rows('a'), { name: 'a', url: `${HOOK_URL}/2` }],
				/different values, in items 0, 1/,
			],
			[
				'for another kind of tool',
				{},
				[{ name: 'a', source: '// code' }],
				/cannot change its type/,
			],
			[
				'for a typed name and many rows',
				{ definitionMode: 'form', name: 'a', url: HOOK_URL },
				rows('a', 'b'),
				/defines one tool.*JSON or Table Row/,
			],
			[
				'for an empty namespace beside another',
				{ namespace: '={{ $json.in }}', options: { ignoreFields: 'in' } },
				[
					{ ...rows('crm.a')[0], in: 'crm' },
					{ ...rows('shop.a')[0], in: '' },
				],
				/'Namespace' is blank/,
			],
			['for the name of a served tool', {}, rows('served'), /served by an n8n workflow/],
			['past the limit', { maxDeletions: 1 }, rows('new'), /no row for crm.a, crm.b/],
			[
				'for a slip in the namespace',
				{ namespace: '={{ $json.typo }}' },
				rows('crm.a'),
				/gives no value/,
			],
			[
				'when the items disagree',
				{ maxDeletions: '={{ $itemIndex }}' },
				rows('a', 'b'),
				/'Max Deletions' differs/,
			],
		])('%s', async (_name, settings, items, expected) => {
			const { api, engine } = await withTools('crm.a', 'crm.b');
			api.seed('crm.served', { implementation: SERVED });
			const { error, output, errorItems } = await engine.run(sync(settings), { items, node });

			expect(JSON.stringify([error?.message, error?.description, output, errorItems])).toMatch(
				expected,
			);
			expect(api.writes).toEqual([]);
		});

		test('after a write fails', async () => {
			const { api, engine } = await withTools('crm.a');
			api.intercept = first([{ status: 402, message: 'No credit' }]);
			const items = [...rows('new'), { name: 'a', Delete: 'yes' }];
			const { error, output, errorItems } = await engine.run(sync(), { items, node });

			expect(error?.message ?? JSON.stringify([output, errorItems])).toMatch(
				error ? /No credit/ : /No credit.*No tool .* is deleted, as item 0 failed/,
			);
			expect(namesIn(api)).toEqual(['crm.a']);
		});
	},
);

test('a Sync that was stopped converges on the next run', async () => {
	const { api, engine } = await withTools('crm.old');
	const items = rows(...named(20, 'crm').map(({ name }) => name));
	api.intercept = async () => void (api.writes.length === 5 && (await new Promise(() => {})));
	await engine.run(await approved(engine, sync({ options: { concurrency: 1 } }), items), {
		items,
		stopWhen: until('five writes', () => api.writes.length === 5),
	});
	expect(namesIn(api)).toHaveLength(5);

	api.intercept = () => {};
	await engine.output(sync({ maxDeletions: 1 }), { items });
	expect(namesIn(api)).toEqual(items.map(({ name }) => name).sort());
});

test("someone else's edit and deletion in between are no obstacle", async () => {
	const { api, engine } = await withTools('crm.a', 'crm.old');
	api.intercept = ({ method }) => {
		const [stored] = api.stored('crm.a');
		if (method !== 'PATCH' || api.writes.length > 1) return;
		api.tools.update(stored, {
			currentRevisionId: stored.tool.currentRevisionId,
			description: 'Theirs',
		});
		api.tools.delete(api.stored('crm.old')[0]);
	};
	const output = await engine.output(sync(), {
		items: [
			{ name: 'a', url: `${HOOK_URL}/2` },
			{ name: 'old', Delete: 'yes' },
		],
	});

	expect(planOf(output)).toEqual(['updated crm.a', 'deleted crm.old']);
	expect(Object.keys(output[0].changes).sort()).toEqual(['description', 'url']);
	expect(api.stored('crm.a')).toMatchObject([{ tool: { description: '' } }]);
});

test('Retry On Fail reports each write once, as it happened', async () => {
	const { api, engine } = await withTools('crm.x', 'crm.y');
	api.intercept = first([undefined, undefined, { status: 402 }]);
	const output = await engine.output(sync({ options: { concurrency: 1 } }), {
		items: [...rows('a'), ...['x', 'y'].map((name) => ({ name, Delete: 'yes' }))],
		node: RETRY,
	});

	expect(planOf(output)).toEqual(['created crm.a', 'deleted crm.x', 'deleted crm.y']);
	expect(api.writes.map(({ status }) => status)).toEqual([201, 200, 402, 200]);
});

test.each([199, 200, 396, 400, 1010])(
	'a Space of %d tools is read whole, from both ends',
	async (count) => {
		const names = named(count, 'crm').map(({ name }) => name);
		const { api, engine } = await withTools(...names);
		const output = await engine.output(sync({ dryRun: true }), { items: rows(...names.slice(1)) });

		expect(planOf(output).filter((line) => !line.startsWith('unchanged'))).toEqual([
			'deleted crm.n0',
		]);
		const pages = api.requests.filter(({ path }) => path === '/v1/tools');
		expect(pages.length).toBeLessThanOrEqual(Math.ceil(count / 200) + 2);
		const listed = await engine.output({
			operation: 'getAll',
			returnAll: true,
			filters: { type: 'webhook' },
		});
		expect(listed.map(({ name }) => name)).toEqual(names.toReversed());
	},
);

test('a failed run and its retry both report the deletions that went through', async () => {
	const { api, engine } = await setUp();
	for (const name of ['old.a', 'old.b', 'old.c']) api.seed(name);
	const settings = { dryRun: false, deleteMissing: true, options: { concurrency: 1 } };
	const form = await approved(engine, webhookForm('sync', settings), [{ name: 'new.a' }]);
	let deletions = 0;
	api.intercept = ({ method }) =>
		method === 'DELETE' && ++deletions === 3 ? { status: 403 } : undefined;

	const { error, saved } = await engine.run(form, { items: [{ name: 'new.a' }] });
	expect(error.description).toMatch(
		/"old.c" was not deleted.*Also done: delete old.a.*delete old.b/,
	);
	expect(await engine.output(form, { retryOf: saved })).toMatchObject([
		{ action: 'created' },
		...['old.a', 'old.b', 'old.c'].map((name) => ({ action: 'deleted', name })),
	]);
});
