import fc from 'fast-check';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger } from '../../harness/workflows';
import { Expressions } from '../../nodes/Bctrl/form/expression';
import { unlessThrown } from '../../nodes/Bctrl/problem';

/** A node that resolves its parameter for each item, and reports a refusal instead of failing. */
const PROBE = `exports.Probe = class {
	description = {
		name: 'probe', displayName: 'Probe', version: 1, group: [], defaults: {}, inputs: ['main'], outputs: ['main'],
		properties: [{ name: 'value', displayName: 'Value', type: 'string', default: '' }],
	};
	async execute() {
		const resolve = (index) => {
			try { return JSON.stringify(this.getNodeParameter('value', index, null)); }
			catch { return 'refused'; }
		};
		return [this.getInputData().map((_, index) => ({ json: { text: resolve(index) } }))];
	}
};`;

const n8n = new TestN8n();
beforeAll(async () => {
	const folder = path.join(n8n.userFolder, '.n8n/custom');
	mkdirSync(folder, { recursive: true });
	writeFileSync(path.join(folder, 'Probe.node.js'), PROBE);
	await n8n.start();
});
afterAll(async () => await n8n.stop());

const ODD_KEYS = [
	...['caller', 'arguments', 'binding', 'constructor', 'constructorName', 'prototype'],
	...[
		'length',
		'toString',
		'valueOf',
		'hasOwnProperty',
		'toJSON',
		'class',
		'then',
		'_id',
		'Größe',
		'__sanitize',
		'___n8n_data',
	],
];

const AS_INPUT = { kind: 'input', isOptional: true, isJson: false } as const;

/** Undefined for what is refused, or needs n8n. */
const withoutN8n = (expression: string, item) =>
	unlessThrown(() =>
		new Expressions(() => undefined, [item]).valueOf(expression.slice(1), 0, AS_INPUT),
	) ?? undefined;

// The server's engine runs in an isolate, which the engine tests' legacy one does not.
test("whatever the plain lookup resolves is what the server's expression engine gives", async () => {
	const value = fc.oneof(
		fc.string(),
		fc.constantFrom('={{ 1 }}', '$&', '', 0, false, null, '2027-01-02T10:00:00.000Z'),
		fc.jsonValue({ maxDepth: 2 }),
	);
	const item = fc.record({ a: value, 'b c': fc.string(), d: fc.record({ a: value }) });
	const items = [
		...fc.sample(item, { seed: 13, numRuns: 12 }).map((each) => JSON.parse(JSON.stringify(each))),
		...ODD_KEYS.flatMap((key) => [{ [key]: 'text' }, { a: [{ [key]: { type: 'string' } }] }]),
	];
	const lookups = [
		...['{{ $json.a }}', "{{$json['b c']}}", '{{ $json["d"].a }}', '{{ $json }}'],
		...['{{ $json.a.length }}', '{{ $json.missing }}'],
	];
	const text = ['{{ 1 + 1 }}', 'https://x/', '.constructor', ' ', '\n', '{', '}', '"', '\\', '$'];
	const mixed = fc.array(fc.constantFrom(...lookups, ...text), { minLength: 2, maxLength: 3 });
	const expressions = [
		...lookups,
		...ODD_KEYS.flatMap((key) => [`{{ $json.${key} }}`, `{{ $json['${key}'] }}`]),
		...fc.sample(mixed, { seed: 13, numRuns: 60, unbiased: true }).map((parts) => parts.join('')),
	].map((expression) => `=${expression}`);

	const probes = expressions.map((expression, index) => ({
		...builtIn(`Probe ${index}`, '', 1, { value: expression }),
		type: 'CUSTOM.probe',
	}));
	const links = probes.map(({ name }) => ({ node: name, type: 'main', index: 0 }));
	const { output } = await n8n.run({
		...chain(manualTrigger(), ...probes),
		connections: { Start: { main: [links] } },
		pinData: { Start: items.map((json) => ({ json })) },
	});

	const resolved = expressions
		.flatMap((expression, probe) =>
			output(`Probe ${probe}`).map(({ text: byN8n }, index) => ({
				expression,
				byN8n,
				ours: JSON.stringify(withoutN8n(expression, items[index])),
			})),
		)
		.filter(({ ours }) => ours !== undefined)
		// n8n's engine mishandles an object with a field that is named like a member of every object.
		.filter(({ ours }) => !ODD_KEYS.some((key) => key in {} && ours.includes(`"${key}":`)));
	// A stray space beside a blank value does not make text of it.
	const isSame = ({ ours, byN8n }) =>
		ours === byN8n || (ours === '""' && /^"( |\\n)+"$/.test(byN8n));
	expect(resolved.filter((each) => !isSame(each))).toEqual([]);
	expect(resolved.length).toBeGreaterThan(150);
});
