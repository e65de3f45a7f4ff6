import { readFileSync } from 'node:fs';

import { inputForm } from '../../../nodes/Bctrl/form/schemaForm';
import { Values } from '../../../nodes/Bctrl/form/values';
import { jsonSchema } from '../../../nodes/Bctrl/schema/userSchema';
import { refusal } from '../../support/refusal';

const CITY = { type: 'object', properties: { city: { type: 'string' } } };

const read = (parameters) => inputForm.read(new Values(parameters));
const fromSchema = (inputSchema) => read({ inputSchemaType: 'jsonSchema', inputSchema });
const fromExample = (inputExample) => read({ inputSchemaType: 'example', inputExample });
const fromRows = (field) => read({ inputSchemaType: 'fields', inputFields: { field } });

describe('JSON Schema', () => {
	test.each([
		{},
		{ $schema: 'http://json-schema.org/draft-07/schema#', description: 'Anything' },
		{ type: 'object', properties: [], items: null },
		{ properties: { any: { title: 'Any' }, all: true }, dependencies: { any: ['all'] } },
		{ required: ['a'] },
		{ type: 'OBJECT', propertyOrdering: ['a'] },
		{ type: 'dict', properties: { a: { type: 'float' } }, optional: [] },
		{ additionalProperties: true, name: 'open' },
		{ anyOf: [CITY, true], discriminator: { propertyName: 'kind' } },
		{ ...CITY, name: 'weather', parameters: CITY },
		{ properties: { $ref: { type: 'string' } }, default: { $ref: '#/nowhere' } },
		{ $ref: '#/components/a~1b%20c', components: { 'a/b c': false } },
		{ properties: { next: { $ref: '#' }, same: { $ref: '#/properties/next' } } },
		{ $ref: 'https://example.com/schema#/a' },
		{ $ref: '#anchor' },
		{ type: 'array', items: { $id: 'inner', items: { $ref: '#/$defs/a' }, $defs: { a: {} } } },
		{ $ref: '#/$defs/a/not', $defs: { a: { $id: 'a', not: { $ref: '#/b' }, b: {} } } },
		{ $defs: { unused: { $ref: '#/nowhere' } } },
		{ enum: ['Invalid Date', '[object Object]'] },
		JSON.parse(readFileSync(require.resolve('ajv/dist/refs/json-schema-draft-07.json'), 'utf8')),
	])('passes untouched: case %#', (schema) => {
		expect(fromSchema(JSON.stringify(schema))).toEqual(schema);
	});

	test.each([
		[{ city: 'Lisbon' }, /a sample.*"JSON Example"/],
		[{ type: 'invoice', title: 'May', items: [{ sku: 'a' }] }, /a sample/],
		[{ type: 'Feature', properties: { name: 'Lisbon' } }, /a sample/],
		[{ title: 'Broken', description: 'It jams' }, /a sample.*"type": "object"/],
		[{ id: 42 }, /a sample/],
		[{ type: 'invoice' }, /a sample/],
		[{ type: 'object', properties: { email: 'string' } }, /has "string" where a schema belongs/],
		[{ type: 'object', properties: ['email'] }, /has "email" where/],
		[{ ...CITY, properties: { ...CITY.properties, required: ['city'] } }, /has \["city"\] where/],
		[{ anyOf: [{ $ref: '#/$defs/a' }, CITY], $defs: { a: { items: 'text' } } }, /has "text" where/],
		[CITY.properties, /fields inside.*"properties"/],
		[{ name: 'weather', description: 'Looks', parameters: CITY }, /only the schema inside it/],
		[{ type: 'function', function: { name: 'weather', parameters: CITY } }, /whole tool/],
		[{ name: 'weather', input_schema: CITY }, /only the schema inside it/],
		[{ properties: { a: { items: { $ref: '#/$defs/A' } } } }, /points nowhere: "#\/\$defs\/A"/],
		[{ $id: 'https://example.com/s', $ref: '#/constructor' }, /points nowhere/],
	])('refuses %j', (schema, expected) => {
		expect(refusal(fromSchema, schema)).toMatch(expected);
	});

	test.each([
		['as text', (text) => text],
		['ready', JSON.parse],
	])('may round a bound and nothing else, %s', (_, given) => {
		const withLong = (keyword) =>
			given(`{"type": "integer", ${keyword}}`.replace('N', '9'.repeat(18)));
		expect(jsonSchema(withLong('"maximum": N')).maximum).toBe(1e18);
		for (const keyword of ['"enum": [1, N]', '"const": N', '"default": N']) {
			expect(refusal(jsonSchema, withLong(keyword))).toMatch(/too long to send exactly/);
		}
	});
});

describe('JSON Example', () => {
	test.each([
		[CITY, /is a JSON Schema.*"JSON Schema"/],
		[{ properties: CITY.properties }, /is a JSON Schema/],
		[{ $schema: 'https://json-schema.org/draft/2020-12/schema' }, /is a JSON Schema/],
		[{ name: 'weather', description: 'Looks', parameters: CITY }, /whole tool definition/],
		[{ type: 'function', function: { name: 'weather', parameters: CITY } }, /tool definition/],
	])('refuses %j', (example, expected) => {
		expect(refusal(fromExample, example)).toMatch(expected);
	});

	test.each([
		{ type: 'Feature', properties: { name: 'Lisbon' } },
		{ type: 'string', title: 'Guitar' },
		{ instruction: 'Read the page', schema: CITY },
	])('takes %j', (example) => {
		expect(Object.keys(fromExample(example)?.properties ?? {})).toEqual(Object.keys(example));
	});
});

describe('Field List', () => {
	test('an array always says what it holds', () => {
		const rows = [
			{ name: 'a', type: 'array' },
			{ name: 'b', type: 'array', entryType: 'integer' },
		];
		expect(fromRows(rows)?.properties).toEqual({
			a: { type: 'array', items: {} },
			b: { type: 'array', items: { type: 'integer' } },
		});
	});

	test('a wholly blank row is skipped, and one that only lacks its name is refused', () => {
		const blank = { name: ' ', type: 'string', description: '', required: false };
		expect(fromRows([blank, { name: 'city' }, { type: '' }])).toEqual(CITY);
		expect(refusal(fromRows, [blank, { description: 'The city' }])).toMatch(
			/'Field 2' > 'Name' is empty/,
		);
	});
});

test('a blank schema, example or field list is not set', () => {
	expect([fromSchema(' '), fromExample(null), fromRows([{}])]).toEqual(Array(3).fill(undefined));
});
