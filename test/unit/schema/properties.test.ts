import Ajv from 'ajv/dist/2020';
import fc from 'fast-check';

import type { Json } from '../../../harness/stand-in/state';
import { Problem } from '../../../nodes/Bctrl/problem';
import { fitInput } from '../../../nodes/Bctrl/schema/fit';
import { validate } from '../../../nodes/Bctrl/schema/validator';

const SEED = 12;

// Schemas and values draw on the same few names and scalars, so that many values are valid.
const name = fc.constantFrom('a', 'b', 'c');
const scalar = fc.constantFrom(
	null,
	true,
	false,
	0,
	1,
	7,
	-2.5,
	'',
	' ',
	'x',
	'red',
	'7',
	'[1]',
	'{}',
);
const { value } = fc.letrec((tie) => ({
	value: fc.oneof(
		{ maxDepth: 2 },
		{ arbitrary: scalar, weight: 3 },
		fc.array(tie('value'), { maxLength: 3 }),
		fc.dictionary(name, tie('value'), { noNullPrototype: true }),
	),
}));

const typeName = fc.constantFrom(
	'string',
	'number',
	'integer',
	'boolean',
	'null',
	'array',
	'object',
);
const some = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true });
const names = fc.uniqueArray(name, { maxLength: 2 });

/** With `isJudged`, only of the keywords that are not left to BCTRL. */
function schemas(references: string[], isJudged: boolean): fc.Arbitrary<Json> {
	const leaf = fc.oneof(
		fc.record({ type: typeName }),
		fc.record({ type: typeName }),
		fc.record({ type: fc.uniqueArray(typeName, { minLength: 2, maxLength: 3 }) }),
		fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 4 }) }),
		fc.record({ const: value }),
		fc.constantFrom(
			...[
				true,
				false,
				{},
				{ minLength: 1 },
				{ type: 'integer', minimum: 1 },
				{ exclusiveMaximum: 7 },
			],
			...(isJudged ? [] : [{ pattern: '^[a-z]' }, { uniqueItems: true }, { multipleOf: 7 }]),
			...references.map(($ref) => ({ $ref })),
		),
	);
	return fc.letrec((tie) => {
		const schema = tie('schema');
		const several = fc.array(schema, { minLength: 1, maxLength: 3 });
		const properties = fc.dictionary(name, schema, { minKeys: 1 });
		const leftToBctrl = [
			fc.record({ oneOf: several }),
			fc.record({ not: schema }),
			fc.record({ if: schema, then: schema, else: schema }),
			fc.record({ dependentRequired: fc.dictionary(name, names) }),
			fc.record({ patternProperties: properties, additionalProperties: schema }),
		];
		return {
			schema: fc.oneof(
				{ maxDepth: 3 },
				{ arbitrary: leaf, weight: 4 },
				fc.record({ type: fc.constant('object'), properties, required: names }),
				fc.record({ type: fc.constant('array'), items: schema }),
				some({ properties, additionalProperties: schema }),
				fc.record({ prefixItems: several, maxItems: fc.nat(3) }),
				fc.record({ anyOf: several }),
				fc.record({ allOf: several }),
				...(isJudged ? [] : leftToBctrl),
			),
		};
	}).schema;
}

const toolSchema = (isJudged: boolean) =>
	fc
		.tuple(schemas(['#/$defs/item', '#/$defs/tree'], isJudged), schemas([], isJudged), fc.boolean())
		.map(([a, item, isRequired]) => {
			const tree = { anyOf: [item, { type: 'array', items: { $ref: '#/$defs/tree' } }] };
			const schema = { type: 'object', properties: { a }, $defs: { item, tree } };
			return JSON.parse(JSON.stringify({ ...schema, required: isRequired ? ['a'] : [] }));
		});

const ajv = new Ajv({ strict: false, validateSchema: false, code: { optimize: false } });
const values = fc.sample(value, { seed: SEED, numRuns: 60 }) as Json[];
const casesFor = (isJudged: boolean) =>
	fc.sample(toolSchema(isJudged), { seed: SEED, numRuns: 300 }).flatMap((schema: Json) => {
		const isValid = ajv.compile(schema) as (input: Json) => boolean;
		return values.map((a) => ({ schema, a, isValid }));
	});
const cases = casesFor(true);
const valid = cases.filter(({ a, isValid }) => isValid({ a }));

function sent(a: Json, schema: Json): Json {
	try {
		return fitInput({ a }, schema);
	} catch (error) {
		if (!(error instanceof Problem) || /undefined|not a function/.test(error.message)) throw error;
		return undefined;
	}
}

const firstFew = (faults: Json[]) => faults.slice(0, 2).map((fault) => JSON.stringify(fault));

test('the validator agrees with Ajv', () => {
	const faults = cases.filter(({ schema, a, isValid }) => {
		return !validate(schema, { a }) !== isValid({ a });
	});
	expect(firstFew(faults)).toEqual([]);
	expect(valid.length / cases.length).toBeGreaterThan(0.25);
});

test('a valid value is sent unchanged, or as the nested value that it spells', () => {
	const ofAnyKeyword = casesFor(false).filter(({ a, isValid }) => isValid({ a }));
	const faults = [...valid, ...ofAnyKeyword].filter(({ schema, a }) => {
		const allowed = [JSON.stringify({ a }), ...(/^[[{]/.test(a) ? [`{"a":${a}}`] : [])];
		return !allowed.includes(JSON.stringify(sent(a, schema)));
	});
	expect(firstFew(faults)).toEqual([]);
});

test('whatever is sent is valid', () => {
	const faults = cases.filter(({ schema, a, isValid }) => {
		const input = sent(a, schema);
		return input !== undefined && !isValid(input);
	});
	expect(firstFew(faults)).toEqual([]);
});

describe('a valid value arrives valid when it is spelt', () => {
	const cell = (a) =>
		typeof a === 'boolean' ? String(a).toUpperCase() : typeof a === 'number' ? `${a}` : a;
	const everyCell = (a) => JSON.parse(JSON.stringify(a), (_, part) => cell(part));

	test.each([
		[
			'as a cell, with JSON for what is nested',
			(a) => (a && typeof a === 'object' ? JSON.stringify(a) : cell(a)),
		],
		['with text for each number and flag, at any depth', everyCell],
		['with a blank for null', (a) => a ?? ''],
		[
			'with commas between the entries of a list',
			(a) => (Array.isArray(a) && a.length > 0 && a.every(Number.isFinite) ? a.join(', ') : a),
		],
	])('%s', (_, spell) => {
		const faults = valid.filter(({ schema, a, isValid }) => !isValid(sent(spell(a), schema)));
		expect(firstFew(faults)).toEqual([]);
	});
});
