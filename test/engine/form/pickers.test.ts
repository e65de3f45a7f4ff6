import { byId, byName, mapped, named } from '../../../harness/parameters';
import { newBrowser } from '../../../harness/stand-in/browserState';
import { setUp } from '../../support/engine';
import { first, THROTTLED } from '../../support/faults';

const get = { operation: 'get' };

test.each(['2026-10-03', 'unversioned'] as const)(
	'the tool picker pages and searches on %s',
	async (version) => {
		const { api, engine } = await setUp({ version });
		const oldest = api.seed('crm.lookup', {}, 'staging');
		for (const { name } of named(450)) api.seed(name, {}, 'staging');
		const parameters = { ...get, space: byId(api.space('staging')) };

		const names: string[] = [];
		let token: string | undefined;
		do {
			const page = await engine.load('searchTools', parameters, undefined, token);
			names.push(...page.results.map(({ name }) => name));
			token = page.paginationToken;
		} while (token);

		expect(new Set(names).size).toBe(462);
		expect(names).toContain('human.request (built-in)');
		expect(await engine.load('searchTools', parameters, ' CRM')).toEqual({
			results: [{ name: 'crm.lookup', value: oldest.id }],
		});
	},
);

test('the Space picker retries, and ignores the Space that is chosen', async () => {
	const { api, engine } = await setUp();
	api.intercept = first([THROTTLED], () => true);
	expect(await engine.load('searchSpaces', { ...get, space: byId('gone') }, 'stag')).toEqual({
		results: [{ name: 'staging', value: api.space('staging') }],
	});
});

test('the secret picker lists plain values', async () => {
	const { engine } = await setUp();
	expect((await engine.load('searchSecrets', get)).results).toEqual([
		{ name: 'webhooks/crm', value: 'webhooks/crm' },
	]);
});

test('the browser picker lists browsers, without their connection URLs', async () => {
	const { api, engine } = await setUp();
	expect(await engine.load('searchBrowsers', get)).toEqual({
		results: ['archive', 'checkout'].map((name) => ({
			name,
			value: api.browsers.named(name).browser.id,
		})),
	});
});

test.each([
	['searchFiles', (api, filename) => api.files.add({ filename, bytes: Buffer.of(1) }, api.space())],
	[
		'searchBrowsers',
		(api, name) => {
			const stored = newBrowser(api.space(), { name });
			api.state.browsers.push(stored);
			return stored.browser;
		},
	],
])('%s has BCTRL search, and still finds a pasted ID', async (method, add) => {
	const { api, engine } = await setUp();
	const { id } = add(api, 'Março report');
	for (const { name } of named(450)) add(api, name);
	const found = async (filter) =>
		(await engine.load(method, get, filter)).results.map(({ value }) => value);

	expect(await found(' março R')).toEqual([id]);
	expect(api.requests.map(({ query }) => query.q)).toEqual(['março R']);
	expect(await found(id)).toEqual([id]);
	expect(await found('🙂'.repeat(121))).toEqual([]);
	expect(await found(' ')).toHaveLength(200);
});

test("a picker's failure is explained in its message", async () => {
	const { engine } = await setUp({ version: 'unversioned' });
	await expect(engine.load('searchSecrets', get)).rejects.toThrow(
		/does not support more than.*'API Version'/,
	);
});

test('the tool picker offers no built-in tool to Delete or Update', async () => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	for (const operation of ['delete', 'update']) {
		const { results } = await engine.load('searchTools', { operation });
		expect(results.map(({ name }) => name)).toEqual(['crm.lookup']);
	}
});

test.each([
	['a Tool without a result', { tool: byName(null) }, /Run the earlier nodes/],
	[
		'a Space without a result',
		{ tool: byName('human.request'), space: byId(null) },
		/Run the earlier/,
	],
	[
		'a Subaccount without a result',
		{ tool: byName('human.request'), options: { subaccount: byId(null) } },
		/Run the earlier/,
	],
])('the mapper keeps its saved fields for %s', async (_, parameters, notice) => {
	const { engine } = await setUp();
	const input = { ...mapped({ to: 'ana' }), schema: [{ id: 'to', removed: false }] };
	expect(await engine.load('getInputFields', { operation: 'call', input, ...parameters })).toEqual({
		fields: [...input.schema, expect.objectContaining({ display: false })],
		emptyFieldsNotice: expect.stringMatching(notice),
	});
});

test('for a tool that is gone, the mapper says so in place of its fields, and keeps them', async () => {
	const { engine } = await setUp();
	const input = { ...mapped({ to: 'ana' }), schema: [{ id: 'to', display: true }] };
	const form = { operation: 'call', tool: byName('crm.gone'), input };
	expect(await engine.load('getInputFields', form)).toMatchObject({
		fields: [{ id: 'to', display: false }, { display: false }],
		emptyFieldsNotice: expect.stringContaining('crm.gone'),
	});
});

test("the mapper shows the chosen tool's fields, and none before one is chosen", async () => {
	const { engine } = await setUp();
	const fields = async (tool) =>
		(await engine.load('getInputFields', { operation: 'call', tool: byName(tool) })).fields.filter(
			({ display }) => display,
		);

	expect(await fields('')).toEqual([]);
	expect(await fields('human.request')).toMatchObject([
		{ id: 'prompt', type: 'string', required: true, removed: false },
		{ id: 'responseSchema', type: 'object', removed: true },
		{ id: 'expiresInSeconds', type: 'number', removed: true },
	]);
});
