import fc from 'fast-check';
import { Workflow } from 'n8n-workflow';

import { plainLookup } from '../../nodes/Bctrl/form/plainLookup';
import type { Json } from '../../harness/stand-in/state';

const node = {
	id: 'a',
	name: 'Node',
	type: 'any',
	typeVersion: 1,
	position: [0, 0],
	parameters: {},
};
const nodeTypes: Json = { getByNameAndVersion: () => undefined };
const workflow = new Workflow({ nodes: [node as Json], connections: {}, nodeTypes, active: false });

const byN8n = (expression: string, json: Json) =>
	workflow.expression.getParameterValue(expression, null, 0, 0, 'Node', [{ json }], 'manual', {});

test("whatever it resolves is what n8n's engine makes of the expression", () => {
	const value = fc.oneof(
		fc.string(),
		fc.constantFrom('={{ 1 }}', '$&', '', 0, false, null),
		fc.jsonValue(),
	);
	const item = fc.record({ a: value, 'b c': fc.string(), d: fc.record({ a: value }) });
	const piece = fc.constantFrom(
		...[
			'{{ $json.a }}',
			"{{$json['b c']}}",
			'{{ $json["d"].a }}',
			'{{ $json }}',
			'{{ $json.a.length }}',
		],
		...['{{ $json.missing }}', '{{ 1 + 1 }}', 'https://x/', ' ', '\n', '{', '}', '"', '\\', '$'],
	);
	let resolved = 0;
	fc.assert(
		fc.property(fc.array(piece, { maxLength: 4 }), item, (pieces, json: Json) => {
			const expression = `=${pieces.join('')}`;
			const quick = plainLookup(expression, json);
			if (quick === undefined) return;
			resolved++;
			expect(JSON.stringify(quick)).toBe(JSON.stringify(byN8n(expression, json)));
		}),
		{ seed: 13, numRuns: 3000 },
	);
	expect(resolved).toBeGreaterThan(500);
});
