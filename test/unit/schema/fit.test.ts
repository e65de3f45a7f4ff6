import type { Json } from '../../../harness/stand-in/state';
import { fit, fitInput } from '../../../nodes/Bctrl/schema/fit';
import { refusal } from '../../support/refusal';

const [string, number, integer, boolean] = ['string', 'number', 'integer', 'boolean'].map(
	(type) => ({ type }),
);
const listOf = (items) => ({ type: 'array', items });
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const fitField = (schema, a) => fitInput({ a }, objectOf({ a: schema }));
const range = (length) => Array.from({ length }, (_, index) => index);

const action = (name, fields) =>
	objectOf(
		{ action: { const: name }, ...fields },
		{ required: ['action', ...Object.keys(fields)], additionalProperties: false },
	);
const MAP = 'https://example.com/maps/@52.5,13.4';
const DATE = { ...string, format: 'date' };
const ACTIONS = { oneOf: [action('type', { text: string }), action('wait', { ms: integer })] };

test.each([
	[{ type: ['string', 'number'] }, '123', '123'],
	[{ type: ['number', 'boolean'] }, '123', 123],
	[{ type: ['string', 'object'] }, '{"b":1}', { b: 1 }],
	[string, '{"b":1}', '{"b":1}'],
	[{ type: 'object' }, { b: '{"c":1}' }, { b: '{"c":1}' }],
	[{}, '[urgent] call', '[urgent] call'],
	[{ type: ['integer', 'null'] }, 'null', null],
	[string, 5, '5'],
	[string, '', ''],
	[string, new Date(0), '1970-01-01T00:00:00.000Z'],
	[boolean, 'TRUE', true],
	[boolean, 0, false],
	[integer, ' 007 ', 7],
	[integer, '1,234,567', 1234567],
	[number, '30.000', 30],
	[number, '−1.234,5', -1234.5],
	[number, '0,125', 0.125],
	[number, '1\u00a0234.50', 1234.5],
	[{ enum: ['new', 'old'] }, ' New ', 'new'],
	[
		{
			oneOf: [
				{ const: 1, title: 'Low' },
				{ const: 2, title: 'High' },
			],
		},
		'high',
		2,
	],
	[listOf(string), '007', ['007']],
	[listOf(string), 'red, blue', ['red', 'blue']],
	[listOf(string), '"a, b", "c"', ['a, b', 'c']],
	[listOf(string), 'Doe, John; Roe, Jane', ['Doe, John', 'Roe, Jane']],
	[listOf(string), 'a; b,\r\nc\r\n', ['a; b', 'c']],
	[listOf(integer), '1, 2\n3', [1, 2, 3]],
	[listOf(integer), '1,2', [1, 2]],
	[listOf(number), '1,2,3.5', [1, 2, 3.5]],
	[listOf(number), '100, 200', [100, 200]],
	[listOf(number), '1,234.50; 2,5', [1234.5, 2.5]],
	[listOf(string), '101,102', ['101', '102']],
	[listOf(string), MAP, [MAP]],
	[listOf(string), `${MAP},${MAP}, b,c`, [MAP, MAP, 'b', 'c']],
	[listOf(string), `${MAP};v=1; www.example.com/a,b;`, [`${MAP};v=1`, 'www.example.com/a,b']],
	[listOf(string), 'https://example.com,example.org/a', ['https://example.com', 'example.org/a']],
	[listOf(integer), ['3', '4'], [3, 4]],
	[listOf(integer), 7, [7]],
	[listOf(objectOf({ size: integer })), '{"size":"5"}', [{ size: 5 }]],
	[{ anyOf: [listOf(integer), integer] }, '5', 5],
	[{ prefixItems: [string, integer] }, [1, '1'], ['1', 1]],
	[objectOf({ size: integer, note: integer }), { size: '5', note: '' }, { size: 5 }],
	[objectOf({ b: { type: ['integer', 'null'] } }, { required: ['b'] }), { b: '' }, { b: null }],
	[objectOf({ b: { type: ['string', 'null'] } }, { required: ['b'] }), {}, { b: null }],
	[{ anyOf: [{ not: {} }, integer] }, '5', 5],
	[string, [MAP], MAP],
	[integer, ['5'], 5],
	[boolean, ['Yes'], true],
	[boolean, [], false],
	[{ type: ['string', 'array'] }, ['a'], ['a']],
	[DATE, '2026-03-15', '2026-03-15'],
	[{ type: 'STRING' }, 'kg', 'kg'],
	[{ type: 'INTEGER', enum: ['101', '102'] }, '101', 101],
	[{ type: 'unit' }, 'kg', 'kg'],
	[{ $ref: 'https://example.com/s' }, '5', '5'],
	[{ ...string, pattern: '^(a+)+$' }, `${'a'.repeat(99)}!`, `${'a'.repeat(99)}!`],
	[ACTIONS, { action: 'wait', text: '', ms: '5' }, { action: 'wait', ms: 5 }],
	[
		objectOf(
			{ b: string },
			{ oneOf: [{ properties: { b: { const: 'x' } } }, { required: ['c'] }] },
		),
		{ b: 'y', c: 1 },
		{ b: 'y', c: 1 },
	],
] as Json[])('for %j, %j means %j', (schema, given, meant) => {
	expect(fitField(schema, given)).toEqual({ a: meant });
});

test.each([
	{ enum: ['new', 'old'] },
	{ ...string, minLength: 1 },
	{ ...string, format: 'email' },
	{ ...string, pattern: '^\\d+$' },
	{ type: ['integer', 'null'] },
	listOf(string),
])('for an optional %j, a blank is left out', (schema) => {
	expect(fitField(schema, '')).toEqual({});
});

test.each([
	[integer, '30.000', /^'a' is ambiguous.*digits only/],
	[number, '1,234', /^'a' is ambiguous/],
	[listOf(number), '1,234.50', /^'a' is ambiguous: "1,234.50" may be one number or several/],
	[listOf(number), '7, 2,5', /"2,5" may be one number/],
	[listOf(integer), '100,200,300', /may be one number/],
	[listOf(integer), '1; 2,000', /is ambiguous/],
	[{ anyOf: [number, listOf(number)] }, '1.234,50', /may be one number/],
	[{ type: 'INTEGER', enum: [{ toString: 1 }, '2'] }, 3, /Use one of: {"toString":1}, 2/],
	[{ enum: [{ toString: 1 }] }, { valueOf: 1, toString: 2 }, /Use one of: {"toString":1}/],
	[DATE, 46096, /^'a' must be a date and not a spreadsheet's serial number.*toDateTime\('excel'\)/],
	[{ anyOf: [DATE, { type: 'null' }] }, '46096', /serial number/],
	[string, ['a', 'b'], /Enter text$/],
	[string, [], /Enter text$/],
	[integer, '1790123456789012345', /too long to send exactly: 1790123456789012345/],
	[integer, '1.79012E+18', /too long to send exactly/],
	[string, Number('1790123456789012345'), /^'a' holds a number that is too long/],
	[{}, '{"id": 1790123456789012345}', /^'a' holds a number that is too long/],
	[listOf(string), '2027-01-02, Invalid DateTime', /^'a' holds an invalid date/],
	[number, NaN, /holds NaN/],
	[string, 'Invalid DateTime', /^'a' holds an invalid date/],
	[listOf(string), '[object Object],[object Object]', /turned into text/],
	[integer, '5 kg', /^'a' cannot be "5 kg" \| Enter a whole number$/],
	[string, { b: 1 }, /Enter text$/],
	[{ ...integer, maximum: 100 }, '500', /^'a' must be at most 100, but is 500/],
	[listOf(string), '["a", "b"', /^'a' is not valid JSON/],
	[listOf(listOf(integer)), [1, 2], /^'a' > 'Entry 1' cannot be 1 \| Enter a list/],
	[
		listOf(objectOf({ b: integer })),
		[{ b: '1' }, { b: 'x' }],
		/^'a' > 'Entry 2' > 'b' cannot be "x"/,
	],
	[ACTIONS, { action: 'wait', ms: 'soon' }, /^'a' > 'ms' cannot be "soon"/],
	[ACTIONS, { action: 'wait' }, /^'a' > 'ms' is empty/],
	[ACTIONS, { action: 'wait', ms: 1, text: 'x' }, /^'a' > 'text' has no place/],
	[ACTIONS, { action: 'wiat', ms: 1 }, /'action' cannot be "wiat" \| Use one of: "type", "wait"/],
	[{ type: ['integer', 'string'], maximum: 5 }, 7, /must be at most 5/],
] as Json[])('for %j, %j is refused', (schema, given, expected) => {
	expect(refusal((value) => fitField(schema, value), given)).toMatch(expected);
});

test('of 10,000 choices, a few are offered', () => {
	const schema = { enum: range(10_000).map((index) => `sku-${index}-eu`) };
	const said = refusal((value) => fit(value, schema), 'sku-7351-ue');
	expect(said).toMatch(/Use one of: "sku-0-eu", .* and 9980 more$/);
	expect(said.length).toBeLessThan(400);
});

describe('limits', () => {
	test('a value 100 levels deep is converted through a recursive union', () => {
		const nested = (leaf) => range(100).reduce((next) => ({ next }), leaf);
		const link = objectOf({ next: { $ref: '#' } });
		expect(fit(nested('5'), { anyOf: [listOf({ $ref: '#' }), link, integer] })).toEqual(nested(5));
	});

	test('references that double 60 times cost one visit each', () => {
		const twice = (at) => ({
			anyOf: [{ $ref: `#/$defs/${at + 1}` }, { $ref: `#/$defs/${at + 1}` }],
		});
		const $defs = [...range(60).map(twice), objectOf({ a: integer })];
		expect(fitInput({ a: '1' }, { $ref: '#/$defs/0', $defs })).toEqual({ a: 1 });
		expect(() => fitInput({ a: 'x' }, { $ref: '#/$defs/0', $defs })).toThrow(/'a' cannot be "x"/);
	});

	test('a chain of 10,000 references is followed', () => {
		const $defs = [...range(10_000).map((at) => ({ $ref: `#/$defs/${at + 1}` })), integer];
		expect(fit('1', { $ref: '#/$defs/0', $defs })).toBe(1);
	});
});
