import fc from 'fast-check';

import type { Json } from '../../harness/stand-in/state';

/** A schema, a value that fits it, and the names, choices and bounds that a model must be told. */
interface Sample {
	schema: Json;
	value: Json;
	facts: string[];
}

const sample = (schema: Json, value: Json, ...facts: string[]): Sample => ({
	schema,
	value,
	facts,
});

const $defs = {
	size: { type: 'string', enum: ['small', 'large'] },
	tree: {
		type: 'object',
		properties: { twigs: { type: 'array', items: { $ref: '#/$defs/tree' } } },
	},
};

const variant = (kind: string, field: string, type: string) => ({
	type: 'object',
	properties: { kind: { const: kind }, [field]: { type } },
	required: ['kind', field],
});

const LEAVES = [
	sample({ type: 'string', description: 'A {word}', maxLength: 41 }, '007', 'A {word}', '41'),
	sample({ type: 'string', pattern: '^\\p{L}+$' }, 'Zoë', 'p{L}'),
	sample({ type: 'string', format: 'email', default: 'a@b.pt' }, 'c@d.pt', 'email', 'a@b.pt'),
	sample({ type: 'number', exclusiveMinimum: 0.25, maximum: 42 }, 1.234, '0.25', '42'),
	sample({ type: 'integer', multipleOf: 43 }, 86, '43'),
	sample({ type: 'boolean', title: 'Wrapped' }, false, 'Wrapped'),
	sample({ enum: ['red', 'green'] }, 'green', 'red', 'green'),
	sample({ enum: ['only'] }, 'only', 'only'),
	sample({ enum: ['', 'some'] }, '', 'some'),
	sample({ enum: ['left', 'right', null] }, 'left', 'left', 'right'),
	sample({ enum: [44, 4.5] }, 4.5, '44', '4.5'),
	sample({ enum: ['auto', 46] }, 46, 'auto', '46'),
	sample({ const: true }, true, 'true'),
	sample({ oneOf: [{ const: 47, title: 'Slow' }, { const: 48 }] }, 48, '47', 'Slow', '48'),
	sample({ oneOf: [{ const: 'air', title: 'By plane' }, { const: 'sea' }] }, 'sea', 'By plane'),
	sample({ type: ['string', 'number'] }, 49),
	sample({ type: ['string', 'number'] }, '49'),
	sample({ anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }] }, ['x']),
	sample({ type: 'object' }, { any: [1, '2', null] }),
	sample({ type: 'object', properties: {} }, {}),
	sample(
		{ type: 'object', additionalProperties: { type: 'integer', minimum: 51 } },
		{ n: 52 },
		'51',
	),
	sample({ type: 'array' }, [1, '1', { a: null }]),
	sample({ type: 'array', prefixItems: [{ type: 'string' }, { minimum: 53 }] }, ['1', 54], '53'),
	sample({ $ref: '#/$defs/size', description: 'How big' }, 'small', 'How big', 'small', 'large'),
	sample({ $ref: '#/$defs/tree' }, { twigs: [{ twigs: [] }] }, 'twigs'),
	sample(
		{ oneOf: [variant('wait', 'seconds', 'number'), variant('send', 'body', 'object')] },
		{ kind: 'send', body: { a: 1 } },
		...['wait', 'seconds', 'send', 'body'],
	),
	sample({}, { whatever: true }),
];

const WRAPPERS: Array<(inner: Sample) => Sample> = [
	(inner) => ({ ...inner, schema: { anyOf: [{ type: 'null' }, inner.schema] } }),
	(inner) => ({ ...inner, schema: { anyOf: [inner.schema, { type: 'null' }] }, value: null }),
	(inner) => ({ ...inner, schema: { anyOf: [{ not: {} }, inner.schema] } }),
	(inner) => ({ ...inner, schema: { allOf: [inner.schema] } }),
	(inner) => ({
		...inner,
		schema: { ...inner.schema, ...(inner.schema.type && { nullable: true }) },
	}),
	({ schema, value, facts }) =>
		sample({ type: 'array', items: schema, maxItems: 55 }, [value], ...facts, '55'),
];

const name = fc.oneof(
	{ arbitrary: fc.constantFrom('city', 'type', 'items', 'pattern', 'tool', 'enum'), weight: 12 },
	fc.constantFrom('first name', '$top', 'strict', 'größe'),
);

const objectOf = (inner: fc.Arbitrary<Sample>) =>
	fc
		.tuple(
			fc.uniqueArray(fc.tuple(name, inner), {
				minLength: 1,
				maxLength: 3,
				selector: ([key]) => key,
			}),
			fc.constantFrom('one', 'open', 'split'),
		)
		.map(([fields, style]) => {
			const part = (some: typeof fields) => ({
				type: 'object',
				properties: Object.fromEntries(some.map(([key, { schema }]) => [key, schema])),
				// A null can be given only by leaving out a required field.
				required: some
					.filter(([, { value }], at) => at === 0 || value === null)
					.map(([key]) => key),
			});
			const schemas = {
				one: part(fields),
				open: { ...part(fields), additionalProperties: true },
				split: { allOf: fields.map((field) => part([field])) },
			};
			const value = Object.fromEntries(fields.map(([key, field]) => [key, field.value]));
			return sample(
				schemas[style],
				value,
				...fields.flatMap(([key, { facts }]) => [key, ...facts]),
			);
		});

const { any } = fc.letrec<{ any: Sample }>((tie) => ({
	any: fc.oneof(
		{ maxDepth: 3 },
		{ arbitrary: fc.constantFrom(...LEAVES), weight: 3 },
		{
			arbitrary: fc.tuple(fc.constantFrom(...WRAPPERS), tie('any')).map(([wrap, it]) => wrap(it)),
			weight: 2,
		},
		objectOf(tie('any')),
	),
}));

/** Tools' input schemas as generators and people write them. */
export const generatedSchemas = (count: number): Sample[] =>
	fc
		.sample(objectOf(any), { seed: 23, numRuns: count })
		.map((each) => JSON.parse(JSON.stringify({ ...each, schema: { ...each.schema, $defs } })));

/** A value as a model gives it that keeps strictly to the offered schema, and leaves out a null field. */
export function asModelGives(value: Json, offered: Json): Json {
	if (value === null) return null;
	if (offered.type === 'array') return value.map((entry) => asModelGives(entry, offered.items));
	if (offered.type === 'string' && typeof value !== 'string') return JSON.stringify(value);
	if (offered.type !== 'object') return value;
	const fields = Object.entries(value).filter(([, field]) => field !== null);
	return Object.fromEntries(
		fields.map(([key, field]) => [key, asModelGives(field, offered.properties[key])]),
	);
}

/** The facts that an offered schema does not mention. */
export const unmentioned = ({ facts }: Sample, offered: Json): string[] =>
	facts.filter((fact) => !JSON.stringify(offered).includes(fact));
