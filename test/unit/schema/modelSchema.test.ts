import type { Json } from '../../../harness/stand-in/state';
import { sameJson } from '../../../nodes/Bctrl/json';
import { unlessThrown } from '../../../nodes/Bctrl/problem';
import { modelSchema } from '../../../nodes/Bctrl/schema/modelSchema';
import { readArguments } from '../../../nodes/Bctrl/toolkit/arguments';
import { asModelGives, generatedSchemas, unmentioned } from '../../support/generatedSchemas';
import { ODD_SCHEMAS } from '../../support/oddSchemas';

const field = (schema: Json, more = {}): Json =>
	(modelSchema({ properties: { field: schema }, ...more }) as Json).properties.field;

describe("a model's schema", () => {
	const samples = generatedSchemas(1000).map((each) => ({
		...each,
		offered: modelSchema(each.schema),
	}));
	const firstFew = (faults: Json[]) => faults.slice(0, 2).map((fault) => JSON.stringify(fault));

	test('tells every field, choice and bound', () => {
		expect(firstFew(samples.filter((each) => unmentioned(each, each.offered).length > 0))).toEqual(
			[],
		);
	});

	test('has a way to give every value, which arrives as it was meant', () => {
		const faults = samples.filter(({ schema, value, offered }) => {
			const given = asModelGives(value, offered);
			const arrived = unlessThrown(
				() => readArguments({ toolInput: given }, { inputSchema: schema } as Json).input,
			);
			return !sameJson(arrived, value);
		});
		expect(firstFew(faults)).toEqual([]);
		expect(samples.filter(({ offered }) => offered.properties).length).toBeGreaterThan(400);
	});

	test.each(Object.keys(ODD_SCHEMAS))('of "%s" is small', (name) => {
		const shown = JSON.stringify(modelSchema(ODD_SCHEMAS[name]));
		expect(shown.length).toBeLessThan(60_000);
		expect(shown).not.toContain('$ref');
	});

	test('says what it leaves out', () => {
		const shown = (name: string) => JSON.stringify(modelSchema(ODD_SCHEMAS[name]));
		expect(shown('recursive')).toMatch(/"name".*"children".*left out/);
		expect(shown('doubling')).toMatch(/left.*right.*left out/);
		expect(shown('wide')).toMatch(/too many fields.*n7/);
		expect(shown('choices')).toMatch(/"code".*One of 10000 values/);
	});

	test.each([
		[
			{ type: 'STRING', enum: ['S', 'M'] },
			{ type: 'string', enum: ['S', 'M'] },
		],
		[{ enum: [1, 2] }, { type: 'integer', description: '(enum: [1,2])' }],
		[{ anyOf: [{ not: {} }, { type: 'integer' }] }, { type: 'integer' }],
		[
			{ anyOf: [{ $ref: '#/$defs/id' }, { type: 'null' }], description: 'The order.' },
			{ type: 'string', description: 'The order. (format: "uuid", nullable: true)' },
		],
		[
			{ allOf: [{ type: 'number', minimum: 1 }, { maximum: 2 }] },
			{ type: 'number', description: '(minimum: 1, maximum: 2)' },
		],
		[
			{ type: 'object' },
			{ type: 'string', description: 'Give it as JSON, written in a string. (type: "object")' },
		],
		[
			{ type: 'string', not: { const: 'root' } },
			{ type: 'string', description: '(not: {"const":"root"})' },
		],
	])('has %j in the plain form', (schema, expected) => {
		expect(field(schema, { $defs: { id: { type: 'string', format: 'uuid' } } })).toEqual(expected);
	});
});
