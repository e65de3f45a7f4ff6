import {
	byId,
	byName,
	callWithJson,
	named,
	SOURCE,
	webhookForm,
} from '../../../harness/parameters';
import { setUp } from '../../support/engine';
import { first, outage } from '../../support/faults';

const REFUSED = { status: 400, code: 'request.invalid' };
const options = { concurrency: 1 };
const upsert = (more = {}) => webhookForm('upsert', { options, ...more });

async function failedAtLastItem(parameters, count = 3) {
	const { api, engine } = await setUp();
	api.intercept = first([...Array(count - 1).fill(undefined), REFUSED]);
	const { saved } = await engine.run(parameters, { items: named(count) });
	return { api, engine, retryOf: saved };
}

test.concurrent('gives what the first execution did, and writes only the rest', async () => {
	const { api, engine, retryOf } = await failedAtLastItem(upsert());
	const output = await engine.output(upsert(), { retryOf });

	expect(output).toEqual(
		named(3).map(({ name }) => ({ ...api.stored(name)[0].tool, action: 'created', changes: {} })),
	);
	expect(api.writes).toHaveLength(4);
});

test.concurrent.each([{ space: byId('staging') }, { url: 'https://example.com/new' }])(
	'is refused after the edit %j, which the finished items would not have',
	async (edit) => {
		const { api, engine, retryOf } = await failedAtLastItem(upsert());
		expect(await engine.failure(upsert(edit), { retryOf })).toMatch(
			/node was edited.*new execution/,
		);
		expect(api.writes).toHaveLength(3);
	},
);

test.concurrent('goes on after an edit that changes only the failed item', async () => {
	const { engine, retryOf } = await failedAtLastItem(upsert());
	const name = "={{ $json.name.replace('n2', 'mended') }}";
	expect(await engine.output(upsert({ name }), { retryOf })).toMatchObject([
		...named(2),
		{ name: 'tool.mended' },
	]);
});

test.concurrent(
	'sends an unanswered update again under its key, though the tool has changed',
	async () => {
		const { api, engine } = await setUp();
		api.seed('tool.n0', { implementation: { type: 'code', source: '// old' } });
		api.intercept = first(outage('lose'));
		const parameters = upsert({ implementationType: 'code', source: SOURCE, description: 'New' });
		const { saved: retryOf } = await engine.run(parameters, { items: named(1) });

		expect(await engine.output(parameters, { retryOf })).toMatchObject([{ action: 'updated' }]);
		expect(api.stored('tool.n0')).toMatchObject([{ source: SOURCE, writes: 2 }]);
	},
);

test.concurrent('does not replace an unanswered call with one that has other values', async () => {
	const { api, engine } = await setUp();
	api.seed('shop.order');
	api.intercept = first(outage('lose'));
	const call = callWithJson('shop.order', { inputJson: '={{ { at: $now.toMillis() } }}' });
	const { saved: retryOf } = await engine.run(call);

	expect(await engine.failure(call, { retryOf })).toMatch(
		/with other values may have taken effect/,
	);
	expect(Object.keys(api.state.calls)).toHaveLength(1);
});

test.concurrent('is not given the refusal that an earlier retry met', async () => {
	const { api, engine } = await setUp();
	const remove = { operation: 'delete', tool: byName('crm.lookup') };
	const { saved: retryOf } = await engine.run(remove);
	expect(await engine.failure(remove, { retryOf })).toMatch(/no tool named/);

	const { id } = api.seed('crm.lookup');
	expect(await engine.output(remove, { retryOf })).toEqual([{ deleted: true, id, usedBy: [] }]);
});
