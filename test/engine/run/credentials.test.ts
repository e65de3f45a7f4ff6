import { byName, named, webhookForm } from '../../../harness/parameters';
import { CONTINUE, Engine, setUp } from '../../support/engine';

const perItem = (column = 'customer') => ({ subaccountId: `={{ $json.${column} }}` });
const CUSTOMERS = ['acme', 'globex', 'acme'].map((customer, at) => ({
	customer,
	name: at === 2 ? 'crm.other' : 'crm.lookup',
}));

const ownerOf = (api, { spaceId }) =>
	api.state.spaces.find(({ id }) => id === spaceId).subaccountId;
const toolsIn = (api) =>
	Object.values<{ tool }>(api.state.tools)
		.map(({ tool }) => `${ownerOf(api, tool)} ${tool.name}`)
		.sort();

test.concurrent.each([
	['create', '2026-10-03'],
	['create', 'unversioned'],
	['upsert', '2026-10-03'],
	['sync', '2026-10-03'],
] as const)('%s on %s writes each item to its own subaccount', async (operation, version) => {
	const { api, engine } = await setUp({ version });
	const form = webhookForm(operation, { dryRun: false, deleteMissing: true });
	api.seed('crm.parent');
	await engine.output(form, { items: CUSTOMERS, credential: perItem() });
	expect(toolsIn(api)).toEqual([
		'acme crm.lookup',
		'acme crm.other',
		'globex crm.lookup',
		'null crm.parent',
	]);
});

test.concurrent.each([[['acme', '']], [['', 'acme']]])(
	'a blank Subaccount ID in a round of a loop is not the organization: %j',
	async (rounds) => {
		const { api, engine } = await setUp();
		const credential = { subaccountId: `={{ ${JSON.stringify(rounds)}[$runIndex] }}` };
		expect(await engine.failure({ operation: 'getAll' }, { credential, rounds: 2 })).toMatch(
			/'Subaccount ID' is .* gives no value/,
		);
		expect(api.requests.filter(({ headers }) => !headers['bctrl-subaccount-id'])).toEqual([]);
	},
);

test.concurrent.each([
	['={{ $json.customer }}', ['(none)', 'acme'], ['acme tool.n1', 'null tool.n0']],
	['={{ $json.customer }}', [' (None) '], ['null tool.n0']],
	[
		"={{ $input.item?.json?.customer ?? 'acme' }}",
		['acme', 'globex'],
		['acme tool.n0', 'globex tool.n1'],
	],
	['=', ['acme'], ['null tool.n0']],
])('the Subaccount ID %s sends %j each to its own account', async (subaccountId, ids, tools) => {
	const { api, engine } = await setUp();
	const items = named(ids.length).map((item, at) => ({ ...item, customer: ids[at] }));
	await engine.output(webhookForm('create'), { items, credential: { subaccountId } });
	expect(toolsIn(api)).toEqual(tools);
});

test.concurrent.each(["={{ $('Customers').item.json.subaccount }}", '={{ $json.customer }}'])(
	'a list in the editor says that the credential %s needs an item',
	async (subaccountId) => {
		const { api } = await setUp();
		const engine = new Engine(api, { subaccountId });
		await expect(engine.load('searchTools', { operation: 'get' })).rejects.toThrow(
			/If the credential has an expression, choose By Name/,
		);
		expect(api.requests).toEqual([]);
	},
);

test.concurrent.each([
	[perItem('custmer'), CUSTOMERS, /'Subaccount ID' is .* an expression that gives no value/],
	[{ subaccountId: '={{ $json.custmer }} ' }, [{}], /'Subaccount ID' is .* gives no value/],
	[perItem(), [{ customer: null }], /'Subaccount ID' is .* gives no value/],
	[perItem(), [{ customer: '' }], /'Subaccount ID' is .* gives no value.*the word \(none\)/],
	[perItem(), [{ customer: '' }, ...CUSTOMERS], /'Subaccount ID' is .* gives no value \[item 0/],
	[perItem(), [{ customer: '#N/A' }], /'Subaccount ID' holds the formula error "#N\/A"/],
	[{ subaccountId: '=acme{{ $json.sufix }}' }, [{ suffix: '-eu' }], /no value.*has "suffix"/],
	[{ subaccountId: ' ' }, [{}], /'Subaccount ID' is only a space/],
	[{ apiVersion: '={{ $json.version }}' }, [{ version: '' }], /'API Version' is .* gives no value/],
	[{ apiKey: '={{ $json.key }}' }, CUSTOMERS, /'API Key' is .* gives no value/],
])('%j never stands for the whole organization: %#', async (credential, items, message) => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	const remove = { operation: 'delete', tool: byName('crm.lookup') };
	expect(await engine.failure(remove, { items, credential })).toMatch(message);
	expect(api.writes).toEqual([]);
});

test.concurrent("one item's bad credential fails that item alone", async () => {
	const { api, engine } = await setUp();
	const items = [{ name: 'crm.none' }, { name: 'crm.gone', customer: 'gone' }, CUSTOMERS[1]];
	const run = { items, credential: perItem(), node: CONTINUE };
	expect(await engine.output(webhookForm('create'), run)).toMatchObject([
		{ error: expect.stringMatching(/gives no value/) },
		{ error: expect.stringMatching(/subaccount is not valid/) },
		{ name: 'crm.lookup' },
	]);
	expect(toolsIn(api)).toEqual(['globex crm.lookup']);
});

test.concurrent('a credential without expressions is read once', async () => {
	const { engine } = await setUp();
	const { output, credentialReads } = await engine.run(webhookForm('create'), { items: named(50) });
	expect([output.length, credentialReads]).toEqual([50, 1]);
});
