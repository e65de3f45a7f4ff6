import fc from 'fast-check';
import { createHash } from 'node:crypto';

import type { Json } from '../../../harness/stand-in/state';
import { node, post } from '../../../harness/workflows';
import { graph } from '../../support/graph';
import { step, stepType, TriggerHost } from '../../support/triggerHost';

/** `ways` counts the error output too. An item takes one of them at a node that `chooses`. */
const KINDS = {
	pass: { ways: 1 },
	rows: { ways: 1 },
	split: { ways: 1 },
	filter: { ways: 1, type: 'n8n-nodes-base.filter' },
	off: { ways: 1, disabled: true },
	if: { ways: 2, chooses: true, type: 'n8n-nodes-base.if' },
	switch: { ways: 3, chooses: true, type: 'n8n-nodes-base.switch' },
	switchAll: { ways: 2, type: 'n8n-nodes-base.switch', options: { allMatchingOutputs: true } },
	try: { ways: 2, outputs: 1, chooses: true, onError: 'continueErrorOutput' },
	loop: { ways: 2, type: 'n8n-nodes-base.splitInBatches' },
};

const place = fc.tuple(fc.nat(30), fc.nat(5));
const plans = fc.array(
	fc.record({
		kind: fc.constantFrom(...Object.keys(KINDS), 'filter', 'if', 'if', 'try', 'try', 'loop'),
		after: place,
		alsoAfter: fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, place),
		isNamed: fc.boolean(),
	}),
	{ minLength: 2, maxLength: 8, size: 'max' },
);

/** Chance seldom makes this one. */
const IF_WITH_TWO_ENDS: Json = [
	{ kind: 'if', after: [0, 0] },
	{ kind: 'pass', after: [1, 0] },
	{ kind: 'pass', after: [1, 1] },
];

/** Each step hangs on one or two outputs of earlier ones, and each loop has a body that leads back. */
function build(plan: Json[]) {
	const rows = { name: 'Rows', kind: 'rows', next: [[]] };
	const steps: Json[] = [{ name: 'Start', kind: 'pass', next: [[rows]] }, rows];
	const add = (name: string, kind: string, isNamed = false) => {
		const next = Array.from({ length: KINDS[kind].ways }, () => []);
		return steps[steps.push({ name, kind, isNamed, next }) - 1];
	};
	plan.forEach(({ kind, after, alsoAfter, isNamed }, at) => {
		const earlier = steps.slice(1);
		const added = add(`${kind} ${at}`, kind, isNamed);
		for (const [parent, way] of alsoAfter ? [after, alsoAfter] : [after]) {
			// Half hang on the newest step, which makes for depth.
			const { next } = earlier[parent % (2 * earlier.length)] ?? earlier.at(-1);
			next[way % next.length].push(added);
		}
		if (kind !== 'loop') return;
		const body = add(`body ${at}`, at % 2 ? 'try' : 'pass');
		added.next[1].push(body);
		body.next[0].push(added);
	});
	return steps;
}

const active = (targets: Json[]): Json[] =>
	targets.flatMap((each) => (each.kind === 'off' ? active(each.next[0]) : each));

const regular = ({ kind, next }: Json): Json[][] => next.slice(0, KINDS[kind].outputs);

/** The outputs at which the manual says that a workflow ends. */
function endWays(step: Json): number[] {
	const [first, ...others] = regular(step).map(active);
	const leadsBack = (targets: Json[]) => targets.some((each) => leadsTo(each, [step]));
	const isLast = others.every((targets) => targets.length === 0 || leadsBack(targets));
	return step.kind !== 'off' && first.length === 0 && isLast ? [0] : [];
}

/** The ends that can be reached without an error. */
function endsOf([start]: Json[]): Json[] {
	const reached = new Set([start]);
	for (const each of reached) for (const target of regular(each).flat()) reached.add(target);
	return [...reached].filter((each) => endWays(each).length > 0);
}

/** Follows one item through every combination of choices. */
function canReachTwoEnds(steps: Json[]): boolean {
	const choosers = steps.filter(({ kind }) => KINDS[kind].chooses);
	const combinations = choosers.reduce(
		(all, { name, next }) =>
			all.flatMap((made) => next.map((_, way) => ({ ...made, [name]: way }))),
		[{}],
	);
	return combinations.some((chosen) => {
		const takes = ({ name }: Json, way: number) => (chosen[name] ?? way) === way;
		const reached = new Set([steps[0]]);
		for (const each of reached) {
			const next = each.next.filter((_, way) => takes(each, way)).flat();
			for (const target of active(next)) reached.add(target);
		}
		return endsOf(steps).filter((end) => reached.has(end) && takes(end, 0)).length > 1;
	});
}

/** Marks each item with the step and the output that it leaves by. The call's `seed` makes the choices. */
async function execute(this: Json) {
	const { name, kind } = this.getNode();
	const input = this.getInputData().map(({ json }) => json);
	const dice = (item: Json) =>
		createHash('sha256').update(`${item.seed}/${item.id}/${name}`).digest()[0];
	const sides = (count: number) =>
		Array.from({ length: count }, (_, way) => input.filter((item) => dice(item) % count === way));
	const behaviours = {
		pass: () => [input],
		rows: () => [
			input.flatMap((item) => [...'xyz'.slice(item.seed % 3)].map((id) => ({ ...item, id }))),
		],
		split: () => [
			input.flatMap((item) =>
				['a', 'b'].slice(dice(item) % 3).map((id) => ({ ...item, id: item.id + id })),
			),
		],
		filter: () => sides(2),
		if: () => sides(2),
		switch: () => sides(3),
		switchAll: () => [1, 2].map((bit) => input.filter((item) => dice(item) & bit)),
		try: () => sides(2),
		loop: () => {
			const state = this.getContext('node');
			if (state.left) state.done.push(...input);
			else Object.assign(state, { left: input, done: [] });
			return state.left.length > 0 ? [[], [state.left.shift()]] : [state.done.splice(0), []];
		},
	};
	const outputs = behaviours[kind]().map((items, way) =>
		items.map((item) => ({ json: { ...item, from: name, way } })),
	);
	if (kind !== 'try') return outputs;
	return [[...outputs[0], ...outputs[1].map((item) => ({ ...item, error: new Error('Down') }))]];
}

const sorted = (items: Json[]) => items.map((item) => JSON.stringify(item)).sort();

const leadsTo = (from: Json, goals: Json[], seen = new Set()): boolean =>
	goals.includes(from) ||
	(!seen.has(from) && from.next.flat().some((each) => leadsTo(each, goals, seen.add(from))));

test('every reply follows the rule in the manual', async () => {
	const trigger = node('Start', 'bctrlToolTrigger', { name: 'my.tool' });
	const host = await TriggerHost.start(graph([trigger]));
	host.stepType = (outputs) => ({ ...stepType(outputs), execute });
	const seen = { refused: 0, items: 0, empty: 0, noItem: 0, error: 0, loop: 0, twoEnds: 0 };

	async function check(plan: Json[], respondWith: string) {
		const steps = build(plan);
		const nodes = steps.slice(1).map(({ name, kind }) => {
			const { ways, outputs = ways, ...settings } = KINDS[kind];
			return step(name, [], { ...settings, outputs, kind });
		});
		const links = steps.flatMap(({ name, next }) =>
			next.flatMap((targets, way) => targets.map((target) => `${name}:${way}>${target.name}`)),
		);
		Object.assign(host.draft, graph([host.trigger, ...nodes], ...links));

		let results = endsOf(steps);
		const refusal = await host.publish({ respondWith, resultNode: '' }).catch(String);
		const needsNames = canReachTwoEnds(steps);
		expect(refusal).toEqual(needsNames ? expect.stringContaining("'Result Node'") : undefined);
		if (needsNames) {
			seen.refused++;
			results = results.filter(({ isNamed, next }) => isNamed && active(next.flat()).length === 0);
			if (results.length === 0) return;
			await host.publish({ resultNode: results.map(({ name }) => name).join(', ') });
		}

		for (const seed of [1, 2, 3, 4]) {
			const { url } = host.api.stored('my.tool')[0].tool.implementation;
			const { status, data } = await post(url, { seed, id: '' });
			const { runData, status: execution } = host.runs.pop();
			const given = ({ name }: Json, ways: number[]) =>
				(runData[name] ?? []).flatMap((run) => ways.flatMap((way) => run.data.main[way] ?? []));
			const expected = results
				.flatMap((each) => given(each, endWays(each)))
				.map(({ json }) => json);
			expect([status, execution]).toEqual(status === 200 ? [200, 'success'] : [422, 'error']);

			const hasTwoEnds =
				!needsNames && results.filter((each) => given(each, endWays(each)).length > 0).length > 1;
			const hasUnfinishedLoop = steps.some(
				(each) =>
					each.kind === 'loop' &&
					runData[each.name]?.at(-1).data.main[1].length > 0 &&
					leadsTo(each, results),
			);
			const hadError = steps.some((each) => each.kind === 'try' && given(each, [1]).length > 0);
			const outcome = (name: keyof typeof seen, ...reply: Json[]) => {
				seen[name]++;
				expect([status, data]).toEqual(reply);
			};
			const saying = (text: RegExp) => ({ message: expect.stringMatching(text) });

			if (hasUnfinishedLoop) outcome('loop', 422, saying(/did not finish/));
			else if (hasTwoEnds) outcome('twoEnds', 422, saying(/not clear/));
			else if (expected.length > 0) {
				const isList = respondWith === 'all' || expected.length > 1;
				outcome('items', 200, isList ? expect.any(Array) : expected[0]);
				expect(sorted([data].flat())).toEqual(sorted(expected));
			} else if (hadError) outcome('error', 422, saying(/did not succeed/));
			else if (respondWith === 'all') outcome('empty', 200, []);
			else outcome('noItem', 422, saying(/no item/));
		}
	}

	await fc.assert(fc.asyncProperty(plans, fc.constantFrom('auto', 'all', 'all'), check), {
		seed: 20270102,
		numRuns: 250,
		examples: [
			[IF_WITH_TWO_ENDS, 'auto'],
			[IF_WITH_TWO_ENDS, 'all'],
		],
	});
	expect(Object.entries(seen).filter(([, count]) => count < 5)).toEqual([]);
});
