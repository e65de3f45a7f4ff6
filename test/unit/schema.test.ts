import fc from 'fast-check';

import { fitInput } from '../../nodes/Bctrl/schema/fit';
import { schemaFromExample } from '../../nodes/Bctrl/schema/fromExample';
import { mapperFields } from '../../nodes/Bctrl/form/mapperFields';
import { inputsOf } from '../../nodes/Bctrl/schema/shape';
import { conforms } from '../../harness/stand-in/contract';
import type { Json } from '../../harness/stand-in/state';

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
		[{ type: ['boolean', 'null'] }, { type: 'boolean', displayName: 'a' }],
		[{ anyOf: [{ type: 'object' }, { type: 'null' }] }, { type: 'object' }],
		[
			{ type: 'array', default: [1] },
			{ type: 'array', defaultValue: '[1]' },
		],
		[{ type: ['string', 'number'] }, { type: 'string', displayName: 'a (string or number)' }],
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

	test('reads a shared reference once, so that doubling it 60 times is no trouble', () => {
		const $defs = Array.from({ length: 60 }, (_, level) => ({
			anyOf: [{ $ref: `#/$defs/${level + 1}` }, { $ref: `#/$defs/${level + 1}` }],
		}));
		expect(fieldFor({ $ref: '#/$defs/0' }, { $defs: [...$defs, { type: 'boolean' }] }).type).toBe(
			'boolean',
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
	[{ type: ['string', 'number'] }, '123', '123'],
	[{ type: ['number', 'boolean'] }, '123', 123],
	[{ type: ['string', 'object'] }, '{"b":1}', { b: 1 }],
	[{}, '[urgent] call', '[urgent] call'],
	[{ type: ['integer', 'null'] }, 'null', null],
	[{ type: 'array', items: { type: 'string' } }, '007', ['007']],
	[{ enum: ['a'] }, ' a ', 'a'],
])('for %j, the text %j means %j', (schema, typed, meant) => {
	expect(fitInput({ a: typed }, inputsOf({ properties: { a: schema } }))).toEqual({ a: meant });
});

test('a date from an earlier node is text, and NaN is refused', () => {
	const inputs = inputsOf({ properties: { a: { type: ['string', 'number'] } } });
	expect(fitInput({ a: new Date(0) }, inputs)).toEqual({ a: '1970-01-01T00:00:00.000Z' });
	expect(() => fitInput({ a: NaN }, inputs)).toThrow(/holds NaN/);
});
