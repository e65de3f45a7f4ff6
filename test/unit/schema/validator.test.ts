import type { Json } from '../../../harness/stand-in/state';
import { validate } from '../../../nodes/Bctrl/schema/validator';

test.each([
	[{ exclusiveMinimum: 5 }, 6, 5],
	[{ maximum: 5, exclusiveMaximum: false }, 5, 6],
	[{ maxLength: 1 }, '😀', 'ab'],
	[{ minItems: 1 }, [1], []],
	[{ type: 'INTEGER', enum: ['1', '2'] }, 1, 3],
	[{ type: 'string', nullable: true }, null, 1],
	[{ enum: [1, 2], const: 2 }, 2, 1],
	[{ properties: { a: { not: {} } } }, {}, { a: 1 }],
	[{ type: 'array', items: { $ref: '#' } }, [[[]]], [[1]]],
] as Json[])('%j takes %j, and not %j', (schema, good, bad) => {
	expect(validate(schema, good)).toBeUndefined();
	expect(validate(schema, bad)).toBeDefined();
});

test.each([
	[{ $ref: '#/nowhere' }, 1],
	[{ $ref: '#anchor' }, 1],
	[{ allOf: [{ $id: 'inner', allOf: [{ $ref: '#/$defs/a' }] }], $defs: { a: false } }, 1],
	[{ anyOf: [{ $ref: '#' }, { type: 'string' }] }, 1],
	[{ pattern: '^(a+)+$' }, `${'a'.repeat(99)}!`],
	[{ patternProperties: { '^a': true }, additionalProperties: false }, { a: 1 }],
	[{ items: [{ type: 'string' }] }, ['a', 1]],
] as Json[])('%j is left to BCTRL', (schema, value) => {
	expect(validate(schema, value)).toBeUndefined();
});
