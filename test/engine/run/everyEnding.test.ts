import { until } from '../../../harness/n8n/service';
import type { Fault, Seen, StandIn } from '../../../harness/stand-in';
import { newBrowser } from '../../../harness/stand-in/browserState';
import type { Json } from '../../../harness/stand-in/state';
import { CONTINUE, RETRY } from '../../support/engine';
import { first, outage } from '../../support/faults';
import { formsOf, OPERATIONS, setUpFor } from '../../support/samples';

const START = /^\/v1\/(tasks|browsers|browsers\/[^/]+\/start|tools\/[^/]+\/calls)$/;
const isStart = ({ method, path }: Seen) =>
	method === 'POST' && START.test(path) && !/pages\.(close|list)/.test(path);
const isEnd = ({ method, path }: Seen) =>
	method === 'DELETE' || /\/(stop|cancel|browser\.pages\.close\/calls)$/.test(path);

const NO_CREDIT: Fault = { status: 402, code: 'billing.insufficient_credits' };
const LONG_OUTAGE: Fault = { status: 503, headers: { 'Retry-After': '600' } };
const ITEMS = ['a', 'b', 'c'].map((saved) => ({ saved }));

const never = async () => await new Promise<never>(() => {});

/** The IDs of the calls, tasks and browsers that have not ended, and of all but each browser's last page. */
const runningIn = ({ state, tasks }: StandIn): string[] =>
	[
		...[...Object.values(state.calls).map(({ call }) => call), ...tasks.all].filter(
			({ finishedAt }) => !finishedAt,
		),
		...state.browsers
			.filter(
				({ isQueued, browser }) => isQueued || /starting|active/.test(browser.currentRun?.status),
			)
			.map(({ browser }) => browser),
		...state.browsers.flatMap(({ pages }) => pages.slice(0, -1)),
	].map(({ id }) => id);

async function setUp(name: string, variant: number) {
	const { api, engine, forms, files } = await setUpFor(name);
	for (const { saved } of ITEMS) api.state.browsers.push(newBrowser(api.space(), { name: saved }));
	const form = { ...forms[variant], options: { ...forms[variant].options, concurrency: 1 } };
	// What the node does not wait for goes on for good.
	if (form.options.wait === false) {
		api.calls.behaviours.set('crm.lookup', never);
		api.tasks.behaviours.set('helper', never);
	}
	const before = runningIn(api);
	let keepsPages = false;
	const running = () =>
		runningIn(api).filter((id) => !before.includes(id) && !(keepsPages && id.startsWith('page_')));

	async function run(options: Json = {}) {
		// A run in the editor leaves its pages for the next step.
		keepsPages = options.mode === 'manual';
		const binary = ITEMS.map(() => files);
		const { error, hints, output, status } = await engine.run(form, {
			items: ITEMS,
			binary,
			...options,
		});
		const told = JSON.stringify([error?.message, error?.description, hints, output]);
		return { status, hints, unnamed: running().filter((id) => !told.includes(id)) };
	}
	/** Lets the first two items through, and meets the requests of the third with this. */
	function atThirdItem(meet: (request: Seen) => Fault | void) {
		const perItem = form.options.pageUrl ? 3 : 1;
		api.intercept = (request) =>
			api.requests.filter(isStart).length > 2 * perItem ? meet(request) : undefined;
	}
	const browsersLeft = () => running().filter((id) => /^(br|page)_/.test(id));
	return { api, form, run, running, browsersLeft, atThirdItem };
}

const CASES = [...OPERATIONS.keys()].flatMap((name) =>
	formsOf(name).map((_form, variant) => [name, variant] as const),
);

test.concurrent.each(CASES)('%s, form %i: what it starts has an owner', async (name, variant) => {
	const plain = await setUp(name, variant);
	const { status, unnamed } = await plain.run({ node: CONTINUE });
	expect([status, unnamed]).toEqual(['success', []]);
	if (!plain.api.requests.some(isStart)) return;

	const isHandedOn = plain.form.options.wait === false || plain.form.stopWhenDone === false;
	expect(plain.running()).toHaveLength(isHandedOn ? ITEMS.length : 0);
	await Promise.all(
		Object.values(ENDINGS).map(async (end) => await end(await setUp(name, variant))),
	);
});

type Case = Awaited<ReturnType<typeof setUp>>;

const failure =
	(fault: Fault, options: Json = {}) =>
	async ({ run, browsersLeft, atThirdItem }: Case) => {
		atThirdItem((request) => (isStart(request) ? fault : undefined));
		const { status, unnamed } = await run(options);
		expect([status, unnamed, browsersLeft()]).toEqual(['error', [], []]);
	};

const stop =
	(options: Json) =>
	async ({ run, running, atThirdItem }: Case) => {
		const stopWhen = new Promise<void>((press) => atThirdItem(() => press()));
		expect((await run({ stopWhen, ...options })).status).toBe('canceled');
		await until('everything to end', () => running().length === 0, 30_000);
	};

const ENDINGS: Record<string, (each: Case) => Promise<void>> = {
	failure: failure(NO_CREDIT),
	failureInTheEditor: failure(NO_CREDIT, { mode: 'manual' }),
	failureOfEveryTry: failure(NO_CREDIT, { mode: 'manual', node: RETRY }),
	stop: stop({}),
	stopInTheEditor: stop({ mode: 'manual' }),

	async shortOutageOfEndings({ api, form, run, browsersLeft }) {
		api.intercept = first([...outage({ status: 503 }), { status: 503 }], isEnd);
		const { status, hints } = await run();
		expect([status, hints]).toEqual(['success', []]);
		expect(browsersLeft()).toHaveLength(form.stopWhenDone === false ? ITEMS.length : 0);
	},
	async longOutageOfEndings({ api, form, run, browsersLeft }) {
		api.intercept = (request) => (isEnd(request) ? LONG_OUTAGE : undefined);
		const { status, hints, unnamed } = await run();
		expect([status, unnamed]).toEqual(['success', []]);
		const warned = browsersLeft().filter((id) => hints.some((hint) => hint.includes(id)));
		expect(warned).toEqual(form.stopWhenDone === false ? [] : browsersLeft());
	},
	async longOutageOfEverything({ run, atThirdItem }) {
		atThirdItem(() => LONG_OUTAGE);
		const { status, unnamed } = await run();
		expect([status, unnamed]).toEqual(['error', []]);
	},
};
