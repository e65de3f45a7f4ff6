import fc from 'fast-check';

import type { Json } from '../../../harness/stand-in/state';
import { sameJson } from '../../../nodes/Bctrl/json';
import { unlessThrown } from '../../../nodes/Bctrl/problem';
import { toInput } from '../../../nodes/Bctrl/toolkit/arguments';
import { modelSchema } from '../../../nodes/Bctrl/toolkit/modelSchema';
import { modelNames } from '../../../nodes/Bctrl/toolkit/names';
import { asModelGives, generatedSchemas, untold } from '../../support/generatedSchemas';
import { ODD_SCHEMAS } from '../../support/oddSchemas';

const field = (schema: Json, more = {}): Json =>
	(modelSchema({ properties: { field: schema }, ...more }) as Json).properties.field;

describe("a model's names for tools", () => {
	test('have an underscore for each dot', () => {
		expect(modelNames(['crm.find-one', 'a.b', 'a_b'])).toEqual([
			'crm_find-one',
			expect.stringMatching(/^a_b_.{8}$/),
			'a_b',
		]);
	});

	test('are short, unique, and the same in any order', () => {
		const word = fc.constantFrom('a', 'b', 'long'.repeat(20));
		const name = fc.array(fc.tuple(fc.constantFrom('.', '_'), word), {
			minLength: 1,
			maxLength: 3,
		});
		const names = fc.uniqueArray(name.map((parts) => `a${parts.flat().join('')}`));
		fc.assert(
			fc.property(names, (given) => {
				const made = modelNames(given);
				expect(new Set(made).size).toBe(given.length);
				expect(made.filter((each) => !/^[\w-]{1,64}$/.test(each))).toEqual([]);
				expect(modelNames(given.toReversed())).toEqual(made.toReversed());
			}),
			{ seed: 2027 },
		);
	});
});

describe("a model's schema", () => {
	const samples = generatedSchemas(1000).map((each) => ({
		...each,
		offered: modelSchema(each.schema),
	}));
	const firstFew = (faults: Json[]) => faults.slice(0, 2).map((fault) => JSON.stringify(fault));

	test('tells every field, choice and bound', () => {
		expect(firstFew(samples.filter((each) => untold(each, each.offered).length > 0))).toEqual([]);
	});

	test('has a way to give every value, which arrives as it was meant', () => {
		const faults = samples.filter(({ schema, value, offered }) => {
			const given = asModelGives(value, offered);
			const arrived = unlessThrown(() => toInput(given, { inputSchema: schema } as Json));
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
			{ allOf: [{ type: 'number', minimum: 1 }, { minimum: 2 }] },
			{ type: 'number', description: '(minimum: 1, allOf: [{"minimum":2}])' },
		],
		[
			{ type: 'object' },
			{ type: 'string', description: 'Give it as JSON, written in a string. (type: "object")' },
		],
	])('has %j in the plain form', (schema, expected) => {
		expect(field(schema, { $defs: { id: { type: 'string', format: 'uuid' } } })).toEqual(expected);
	});
});

test("a model's text stays text where the schema takes text", () => {
	const inputSchema = { properties: { note: { type: ['string', 'object'] } } };
	const sent = { note: '{"a":1}' };
	expect(toInput(JSON.stringify(sent), { inputSchema } as never)).toEqual(sent);
});
