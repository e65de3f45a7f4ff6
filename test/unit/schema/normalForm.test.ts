import type { Json } from '../../../harness/stand-in/state';
import { normalised, partsOf } from '../../../nodes/Bctrl/schema/normalForm';
import { isMismatch, validate } from '../../../nodes/Bctrl/schema/validator';
import { ODD_SCHEMAS } from '../../support/oddSchemas';

test('a schema is normalised once', () => {
	expect(normalised(ODD_SCHEMAS.wide)).toBe(normalised(ODD_SCHEMAS.wide));
});

test('a reference links to its target, also in a circle', () => {
	const root = normalised(ODD_SCHEMAS.recursive);
	expect(root.properties.get('children')?.items?.allOf[0]).toBe(root);
});

test.each([
	['chain', 10_002],
	['doubling', 181],
	['circular', 3],
])('each part of "%s" is read once', (name, count) => {
	expect(partsOf(ODD_SCHEMAS[name])).toHaveLength(count);
});

test.each([
	[{ minimum: 5, exclusiveMinimum: true }, 6, 5],
	[{ maximum: 5, exclusiveMaximum: true }, 4, 5],
	[{ maximum: 5, exclusiveMaximum: false }, 5, 6],
	[{ items: [{ type: 'string' }] }, ['a', 1], [1]],
	[{ items: [{ type: 'string' }], additionalItems: false }, ['a'], ['a', 'b']],
	[{ dependencies: { a: ['b'] } }, { b: 1 }, { a: 1 }],
	[{ dependencies: { a: { required: ['b'] } } }, { a: 1, b: 1 }, { a: 1 }],
	[
		{ dependentRequired: { a: ['b'] }, dependentSchemas: { a: { required: ['c'] } } },
		{ a: 1, b: 1, c: 1 },
		{ a: 1, b: 1 },
	],
	[{ type: 'INTEGER', enum: ['1', '2'] }, 1, 3],
	[{ enum: [1, 2], const: 2 }, 2, 1],
	[{ properties: { a: { not: {} } } }, {}, { a: 1 }],
] as Json[])('%j takes %j, and not %j', (schema, good, bad) => {
	expect([validate(schema, good), isMismatch(validate(schema, bad))]).toEqual(['accepted', true]);
});

test.each([
	{ $ref: '#/nowhere' },
	{ $ref: '#anchor' },
	{ allOf: [{ $id: 'inner', allOf: [{ $ref: '#/$defs/a' }] }], $defs: { a: false } },
] as Json[])('%j is left to BCTRL', (schema) => {
	expect(validate(schema, 1)).toBe('unsure');
});
