import fc from 'fast-check';

import { conforms } from '../../harness/stand-in/contract';
import type { Json } from '../../harness/stand-in/state';
import { modelSchema } from '../../nodes/Bctrl/toolkit/modelSchema';
import { modelNames } from '../../nodes/Bctrl/toolkit/names';
import { ODD_SCHEMAS } from '../support/oddSchemas';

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
	test.each(Object.keys(ODD_SCHEMAS))('of "%s" is a small one for an object', (name) => {
		const schema = modelSchema(ODD_SCHEMAS[name]);
		expect(schema.type).toBe('object');
		expect(JSON.stringify(schema).length).toBeLessThan(60_000);
		expect(JSON.stringify(schema)).not.toContain('$ref');
	});

	test('says what it leaves out', () => {
		const shown = (name: string) => JSON.stringify(modelSchema(ODD_SCHEMAS[name]));
		expect(shown('recursive')).toMatch(/"name".*"children".*left out/);
		expect(shown('doubling')).toMatch(/"left".*left out/);
		expect(shown('wide')).toMatch(/too many fields.*n7/);
		expect(shown('choices')).toMatch(/One of 10000 values/);
	});

	test.each([
		[
			{ type: 'INTEGER', enum: ['1', '2'] },
			{ type: 'integer', enum: [1, 2] },
		],
		[{ anyOf: [{ not: {} }, { type: 'integer' }] }, { anyOf: [{ type: 'integer' }] }],
		[{ oneOf: [{ const: 1, title: 'Low' }] }, { anyOf: [{ enum: [1], description: 'Low' }] }],
		[{ allOf: [{ $ref: '#/$defs/id' }] }, { allOf: [{ type: 'string', format: 'uuid' }] }],
		[{ prefixItems: [{ type: 'number' }] }, { type: 'array', items: { type: 'number' } }],
		[
			{ type: 'object', if: {}, then: { properties: { vat: { type: 'string' } } } },
			{ type: 'object', properties: { vat: { type: 'string' } }, required: [] },
		],
	])('has %j as n8n can pass it on', (schema, expected) => {
		expect(field(schema, { $defs: { id: { type: 'string', format: 'uuid' } } })).toEqual(expected);
	});

	test('writes out a definition at each of its uses', () => {
		const $defs = { size: { enum: ['S', 'M'] } };
		const size = { $ref: '#/$defs/size' };
		const schema = modelSchema({ properties: { from: size, to: size }, $defs });
		expect([{ from: 'S', to: 'M' }, { to: 'XL' }].map((each) => conforms(schema, each))).toEqual([
			true,
			false,
		]);
	});
});
