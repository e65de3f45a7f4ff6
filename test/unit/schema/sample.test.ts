import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';

import type { Json } from '../../../harness/stand-in/state';
import { sampleOf } from '../../../nodes/Bctrl/schema/sample';

const FORMATS = 'date date-time time email uri url uuid'.split(' ');

const $defs = {
	address: { type: 'object', properties: { zip: { type: 'integer' } }, required: ['zip'] },
	tree: {
		type: 'object',
		properties: {
			parent: { $ref: '#/$defs/tree' },
			children: { type: 'array', items: { $ref: '#/$defs/tree' } },
		},
		required: ['children'],
	},
};

const withField = (field: Json) => ({ properties: { field }, required: ['field'], $defs });

test.each<Json>([
	...FORMATS.map((format) => ({ type: 'string', format })),
	{ type: 'string', pattern: '^[A-Z]{2}$', examples: ['PT'] },
	{ type: 'integer', minimum: 18 },
	{ type: 'number' },
	{ type: 'boolean' },
	{ type: 'null' },
	{ const: 'only' },
	{ $ref: '#/$defs/address' },
	{ $ref: '#/$defs/tree' },
	{ anyOf: [{ type: 'null' }, { type: 'string', format: 'email' }] },
	{ allOf: [{ $ref: '#/$defs/address' }, { required: ['city'] }] },
	{ type: 'object', properties: { never: false } },
	{ type: 'array', items: { $ref: '#/$defs/address' } },
	{ type: 'array', items: { enum: ['a', 'b'] } },
	{ type: 'array', prefixItems: [{ type: 'number' }, { type: 'string' }], items: false },
])('a sample fits %j', (field) => {
	const schema = withField(field);
	const ajv = addFormats(new Ajv({ strict: false }));
	ajv.validate(schema, sampleOf(schema));
	expect(ajv.errors).toBeNull();
});

test("the schema's own values come first", () => {
	const field = { type: 'string', examples: ['Porto'], default: 'Faro' };
	expect(sampleOf(withField(field))).toEqual({ field: 'Porto' });
	expect(sampleOf(withField({ enum: ['a', 'b'], default: 'b' }))).toEqual({ field: 'b' });
	expect(sampleOf({ ...withField(field), examples: [{ field: 'Beja' }] })).toEqual({
		field: 'Beja',
	});
});

test('types that all refer to each other give a sample', () => {
	const names = [...'abcdefghijkl'];
	const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
	const types = Object.fromEntries(names.map((name) => [name, { type: 'object', properties }]));
	expect(sampleOf({ properties, $defs: types })).toHaveProperty('a.b.c');
});
