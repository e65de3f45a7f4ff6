import fc from 'fast-check';

import {
	byId,
	callWithJson,
	fromItem,
	HOOK_URL,
	named,
	webhookForm,
} from '../../../harness/parameters';
import type { Fault, Seen } from '../../../harness/stand-in';
import { CONTINUE, RETRY, setUp } from '../../support/engine';
import { PROXY_PAGE, THROTTLED } from '../../support/faults';

const NO_CREDIT: Fault = { status: 402, code: 'billing.insufficient_credits' };
const FAULTS: Fault[] = ['lose', 'lose', 'cut', 'drop', THROTTLED, PROXY_PAGE, NO_CREDIT];

/** Ends a try at once, as an outage does after its attempts. */
const OUTAGE: Fault = { status: 503, headers: { 'Retry-After': '600' } };

const SEEDS = Array.from({ length: 10 }, (_, index) => 2027 + index);
const ITEMS = named(8);

// Over all seeds, as the order in which requests meet their faults varies, and one seed may have none.
let greenItems = 0;
afterAll(() => expect(greenItems).toBeGreaterThan(SEEDS.length * ITEMS.length));

/**
 * Runs a node under faults and outages, and then retries one of its failed executions after another,
 * some after an edit. Every output is checked. Ends with an unedited retry in good conditions.
 */
async function underFaults(seed: number, { api, engine }, forms, checkGreenItem) {
	const dice = fc.sample(fc.nat(999), { seed, numRuns: 5000, unbiased: true });
	const roll = (sides: number) => (dice.pop() ?? 0) % sides;
	let outageLeft = 0;
	api.intercept = ({ method, path }: Seen) => {
		if (roll(25) === 0) outageLeft = 4;
		// A wait would sit this one out.
		const isWaitedFor = method === 'GET' && path.startsWith('/v1/tool-calls/');
		if (outageLeft-- > 0) return isWaitedFor ? PROXY_PAGE : OUTAGE;
		return FAULTS[roll(FAULTS.length * 3)];
	};

	const failed: unknown[] = [];
	async function execute(form, retryOf, settings) {
		const { error, saved, items } = await engine.run(form, {
			items: ITEMS,
			retryOf,
			node: settings,
		});
		if (error) failed.push(saved);
		for (const { json, pairedItem } of items) {
			if (json.error) continue;
			greenItems++;
			checkGreenItem(json, ITEMS[pairedItem.item], form);
		}
		return items;
	}
	const [form, edited] = forms;
	await execute(form, undefined, roll(2) ? RETRY : {});
	for (let round = 0; round < 4 && failed.length > 0; round++) {
		const isEdited = roll(3) === 0;
		// After an edit, it is the newest execution that a user retries.
		if (isEdited) failed.splice(0, failed.length - 1);
		const before = failed.length;
		await execute(isEdited ? edited : form, failed[roll(before)], roll(2) ? RETRY : {});
		if (isEdited) failed.splice(0, before);
	}
	api.intercept = () => {};
	if (failed.length > 0) await execute(form, failed.at(-1), { ...RETRY, ...CONTINUE });
}

test.concurrent.each(SEEDS)(
	'no call is doubled, and each green item is true: seed %d',
	async (seed) => {
		const { api, engine } = await setUp();
		api.seed('shop.order');
		const started = () => Object.values(api.state.calls);
		// Two items fail at first: one in a way that may be retried, and one not.
		api.calls.behaviours.set('shop.order', (input) => {
			const isFirst = started().filter((each) => each.input.name === input.name).length === 1;
			if (!isFirst || !['tool.n6', 'tool.n7'].includes(input.name)) return input;
			return Promise.reject({ message: 'Broken', retryable: input.name === 'tool.n6' });
		});
		const form = (size: number) =>
			callWithJson('shop.order', {
				inputJson: `={{ { name: $json.name, size: ${size} } }}`,
				options: { concurrency: 3 },
				size,
			});

		await underFaults(
			seed,
			{ api, engine },
			[form(1), form(2)],
			({ call, result }, item, { size }) => {
				expect(result).toEqual({ ...item, size });
				expect(api.state.calls[call.id]).toMatchObject({ call: { status: 'succeeded' }, result });
			},
		);

		const acted = started()
			.filter(({ call }) => !call.error?.retryable)
			.map(({ input }) => input.name);
		expect(acted.toSorted()).toEqual([...new Set(acted)].sort());
	},
);

test.concurrent.each(SEEDS)(
	'no write is doubled, and each green item is true: seed %d',
	async (seed) => {
		const { api, engine } = await setUp();
		const implementation = { type: 'code', source: '// old' };
		for (const space of ['main', 'staging']) {
			for (const { name } of ITEMS.slice(0, 4)) api.seed(name, { implementation }, space);
		}
		const form = (space: string) =>
			webhookForm('upsert', {
				implementationType: 'code',
				source: `// ${space}`,
				space: byId(space),
				options: { concurrency: 3 },
			});

		await underFaults(
			seed,
			{ api, engine },
			[form('main'), form('staging')],
			(json, item, { space, source }) => {
				expect(json).toMatchObject({ ...item, spaceId: api.space(space.value) });
				expect(api.state.tools[json.id].source).toBe(source);
			},
		);

		const writes = ITEMS.map(({ name }, index) =>
			api.stored(name).reduce((sum, stored) => sum + stored.writes - (index < 4 ? 1 : 0), 0),
		);
		expect(writes.filter((count) => count > 1)).toEqual([]);
	},
);

test.concurrent.each(SEEDS)(
	'Sync and Set Tools, beside another writer, lose no tool and report each deletion: seed %d',
	async (seed) => {
		const { api, engine } = await setUp();
		const dice = fc.sample(fc.nat(999), { seed, numRuns: 5000, unbiased: true });
		const roll = (sides: number) => (dice.pop() ?? 0) % sides;
		const old = named(4, 'tool.old').map(({ name }) => api.seed(name));
		const kept = ITEMS.slice(0, 4).map(({ name }) => api.seed(name));
		const { agent } = api.agents.create('helper', api.space(), {
			tools: [...old.slice(1), ...kept].map(({ id }) => id),
		});
		const exists = (id: string) => id in api.state.tools;

		let others = 0;
		function otherWriter() {
			const [stored] = api.stored(ITEMS[roll(ITEMS.length)].name);
			if (roll(2) && others < 3) old.push(api.seed(`tool.other${others++}`));
			else if (stored)
				api.tools.update(stored, {
					currentRevisionId: stored.tool.currentRevisionId,
					description: 'Theirs',
				});
		}
		let [hasFaults, isEverDangling] = [true, false];
		api.intercept = () => {
			isEverDangling ||= !agent.version.tools.every(exists);
			if (!hasFaults) return undefined;
			if (roll(10) === 0) otherWriter();
			return roll(20) === 0 ? OUTAGE : FAULTS[roll(FAULTS.length * 4)];
		};

		async function untilDone(form, items) {
			for (let retryOf, tries = 0; ; tries++) {
				hasFaults = tries < 4;
				const run = await engine.run(form, { items, retryOf, node: roll(2) ? RETRY : {} });
				if (!run.error) return run.output;
				// A first try that failed before its plan leaves a retry nothing to remove.
				const mustStartAnew = /first planned/.test(run.error.message);
				if (!hasFaults && !mustStartAnew)
					throw new Error(`${run.error.message} ${run.error.description}`);
				retryOf = mustStartAnew ? undefined : run.saved;
			}
		}
		const options = { toolsInUse: 'release', concurrency: 3 };
		const synced = await untilDone(fromItem('sync', { dryRun: false, options }), [
			...ITEMS.map(({ name }) => ({ name, url: HOOK_URL })),
			...old.map(({ name }) => ({ name, Delete: 'yes' })),
		]);
		const setTools = {
			resource: 'agent',
			agent: byId(agent.id),
			toolAction: 'replace',
			tools: '={{ $json.name }}',
		};
		const [{ tools }] = await untilDone(setTools, synced);

		const reported = synced.filter(({ action }) => action === 'deleted').map(({ id }) => id);
		expect(reported.sort()).toEqual(
			old
				.map(({ id }) => id)
				.filter((id) => !exists(id))
				.sort(),
		);
		expect([reported.length >= 4, kept.every(({ id }) => exists(id)), isEverDangling]).toEqual([
			true,
			true,
			false,
		]);
		expect(tools).toEqual(ITEMS.map(({ name }) => name));
		expect(agent.version.tools.toSorted()).toEqual(
			ITEMS.map(({ name }) => api.stored(name)[0].tool.id).sort(),
		);
	},
);
