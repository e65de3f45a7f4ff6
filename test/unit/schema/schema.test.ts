import fc from 'fast-check';

import { conforms } from '../../../harness/stand-in/contract';
import type { Json } from '../../../harness/stand-in/state';
import { mapperFields } from '../../../nodes/Bctrl/form/mapperFields';
import { schemaFromExample } from '../../../nodes/Bctrl/schema/userSchema';
import { fieldsOf, takesField } from '../../../nodes/Bctrl/schema/shape';

const fieldFor = (schema, rest = {}) => mapperFields({ properties: { a: schema }, ...rest })[0];

describe('a schema from an example', () => {
	test('always accepts that example', () => {
		fc.assert(
			fc.property(fc.jsonValue(), (example: Json) => {
				expect(conforms(schemaFromExample(example), example)).toBe(true);
			}),
			{ seed: 5, numRuns: 150 },
		);
	});

	test('looks at every entry of a list', () => {
		expect(
			schemaFromExample([
				{ a: 1, c: null },
				{ a: null, b: 'x' },
			]),
		).toEqual({
			type: 'array',
			items: {
				type: 'object',
				properties: { a: { type: ['number', 'null'] }, b: { type: 'string' }, c: {} },
			},
		});
	});
});

describe('the mapper', () => {
	test.each([
		[
			{ type: 'integer', default: 0 },
			{ type: 'number', defaultValue: 0 },
		],
		[
			{ type: ['boolean', 'null'] },
			{ options: [{ value: true }, { value: false }], displayName: 'a' },
		],
		[{ anyOf: [{ not: {} }, { type: 'integer' }] }, { type: 'number' }],
		[{ type: 'INTEGER' }, { type: 'number' }],
		[
			{
				oneOf: [
					{ const: 1, title: 'Low' },
					{ const: 2, title: 'High' },
				],
			},
			{
				options: [
					{ name: 'Low', value: 1 },
					{ name: 'High', value: 2 },
				],
			},
		],
		[{ enum: ['={{ $env }}'] }, { type: 'string' }],
		[
			{ type: 'array', items: { type: 'object' } },
			{ type: 'array', displayName: 'a (JSON list)' },
		],
		[{ anyOf: [{ type: 'object' }, { type: 'null' }] }, { type: 'object' }],
		[
			{ type: 'array', default: [1] },
			{ type: 'string', displayName: 'a (list: a, b)', defaultValue: '[1]' },
		],
		[{ type: ['string', 'number'] }, { type: 'string', displayName: 'a (text or number)' }],
		[true, { type: 'string', displayName: 'a (text or JSON)' }],
		[{ type: 'string', description: 'The\n city' }, { displayName: 'a – The city' }],
		[{ type: 'string', default: '={{ $env }}' }, { defaultValue: undefined }],
		[
			{ oneOf: [{ const: 'x' }, { enum: [2] }, { type: 'null' }] },
			{
				type: 'options',
				options: [
					{ name: 'x', value: 'x' },
					{ name: '2', value: 2 },
				],
			},
		],
	])('shows %j as %j', (schema, field) => {
		expect(fieldFor(schema)).toMatchObject(field);
	});

	test('follows local references, also escaped and circular ones', () => {
		const $defs = { 'a/b é': { type: 'number' }, loop: { $ref: '#/$defs/loop' } };
		const types = [
			'#/$defs/a~1b%20%C3%A9',
			'#/$defs/loop',
			'#/$defs/no/such',
			'https://example.com/s',
		].map(($ref) => fieldFor({ $ref }, { $defs }).type);
		expect(types).toEqual(['number', 'string', 'string', 'string']);
	});

	test('joins the variants of a union into one form', () => {
		const variant = (action, more) => ({
			properties: { action: { const: action }, ...more },
			required: ['action', ...Object.keys(more)],
		});
		const oneOf = [variant('type', { text: { type: 'string' } }), variant('wait', {})];
		expect(mapperFields({ oneOf })).toMatchObject([
			{ id: 'action', required: true, options: [{ value: 'type' }, { value: 'wait' }] },
			{ id: 'text', required: false, type: 'string' },
		]);
	});

	test('a variant does not narrow a field that the schema itself declares', () => {
		const oneOf = [{ properties: { a: { const: 'x' } } }, { required: ['b'] }];
		expect(fieldFor({ type: 'string' }, { oneOf }).type).toBe('string');
	});

	test('a chain of 10,000 references is followed', () => {
		const chain = Array.from({ length: 10_000 }, (_, at) => ({ $ref: `#/$defs/${at + 1}` }));
		const schema = { $ref: '#/$defs/0', $defs: [...chain, { properties: { a: {} } }] } as Json;
		expect([...fieldsOf(schema).keys()]).toEqual(['a']);
	});

	test('reads a shared reference once, so that doubling it 60 times is no trouble', () => {
		const $defs = Array.from({ length: 60 }, (_, level) => ({
			anyOf: [{ $ref: `#/$defs/${level + 1}` }, { $ref: `#/$defs/${level + 1}` }],
		}));
		expect(fieldFor({ $ref: '#/$defs/0' }, { $defs: [...$defs, { type: 'number' }] }).type).toBe(
			'number',
		);
	});

	test('takes any JSON object as a schema', () => {
		const keyword = fc.constantFrom(
			'type',
			'enum',
			'const',
			'anyOf',
			'allOf',
			'$ref',
			'required',
			'items',
			'default',
		);
		const schema = fc.dictionary(keyword, fc.jsonValue());
		fc.assert(
			fc.property(fc.dictionary(fc.string(), schema), (properties: Json) => {
				expect(mapperFields({ properties }).map(({ id }) => id)).toEqual(Object.keys(properties));
			}),
			{ seed: 5, numRuns: 200 },
		);
	});
});

test.each([
	[{ additionalProperties: true }, 'abc'],
	[{ type: 'object' }, 'abc'],
	[{ properties: { a: {} }, additionalProperties: { type: 'string' } }, 'abc'],
	[{ type: 'object', properties: {} }, ''],
	[{ additionalProperties: false }, ''],
	[{ properties: { a: {} }, patternProperties: { '^c': {} } }, 'abc'],
	[{ if: { properties: { a: { const: 1 } } }, then: { properties: { b: {} } } }, 'ab'],
	[{ properties: { a: {} }, dependentSchemas: { a: { required: ['c'] } } }, 'ac'],
] as Json[])('of the fields a, b and c, %j takes %j', (schema, taken) => {
	expect([...'abc'].filter((name) => takesField(schema, name)).join('')).toBe(taken);
});
