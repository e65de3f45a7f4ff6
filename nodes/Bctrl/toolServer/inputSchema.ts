// A tool's inputs are a Zod 3 schema, which n8n-workflow cannot convert.
import type { JsonObject } from 'n8n-workflow';

import { Problem } from '../problem';

export interface Zod {
	_def: Parts & Details;
	isOptional(): boolean;
	safeParse(input: unknown): { error?: { issues: Array<{ path: string[]; message: string }> } };
}

type Parts = Record<
	'innerType' | 'schema' | 'type' | 'valueType' | 'catchall' | 'left' | 'right',
	Zod
>;

/** Each kind of schema has some of these. */
interface Details extends Record<string, unknown> {
	checks: Check[];
	options: Zod[];
	items: Zod[];
	minLength?: Check;
	maxLength?: Check;
	shape(): Record<string, Zod>;
	defaultValue(): unknown;
}

type Check = { kind: string; value: number; inclusive: boolean; regex: RegExp; version?: string };

const KINDS: Record<string, (def: Zod['_def']) => object> = {
	ZodAny: () => ({}),
	ZodNever: () => ({ not: {} }),
	ZodNull: () => ({ type: 'null' }),
	ZodBoolean: () => ({ type: 'boolean' }),
	ZodString: ({ checks }) => Object.assign({ type: 'string' }, ...checks.map(ofText)),
	ZodNumber: ({ checks }) => Object.assign({ type: 'number' }, ...checks.map(ofNumber)),
	ZodLiteral: ({ value }) => ({ const: value }),
	ZodEnum: ({ values }) => ({ type: 'string', enum: values }),
	ZodArray: ({ type, minLength, maxLength }) => ({
		type: 'array',
		items: convert(type),
		minItems: minLength?.value,
		maxItems: maxLength?.value,
	}),
	ZodTuple: ({ items }) => ({ type: 'array', prefixItems: items.map(convert) }),
	ZodObject: ofObject,
	ZodRecord: ({ valueType }) => ({ type: 'object', additionalProperties: convert(valueType) }),
	ZodUnion: ({ options }) => ({ anyOf: options.map(convert) }),
	ZodIntersection: ({ left, right }) => ({ allOf: [left, right].map(convert) }),
	ZodNullable: ({ innerType }) => ({ anyOf: [convert(innerType), { type: 'null' }] }),
	ZodDefault: (def) => ({ ...convert(def.innerType), default: def.defaultValue() }),
	ZodOptional: ({ innerType }) => convert(innerType),
	ZodReadonly: ({ innerType }) => convert(innerType),
	// n8n itself describes $fromAI's type `json`.
	ZodEffects: ({ jsonSchema, schema }) => jsonSchema ?? convert(schema),
};

const FORMATS: Record<string, string> = { url: 'uri', datetime: 'date-time' };

function ofText({ kind, value, regex, version }: Check): object {
	if (kind === 'min' || kind === 'max') return { [`${kind}Length`]: value };
	if (kind === 'regex') return { pattern: regex.source };
	return { format: FORMATS[kind] ?? kind + (version ?? '') };
}

function ofNumber({ kind, value, inclusive }: Check): object {
	if (kind === 'min') return { [inclusive ? 'minimum' : 'exclusiveMinimum']: value };
	if (kind === 'max') return { [inclusive ? 'maximum' : 'exclusiveMaximum']: value };
	return kind === 'int' ? { type: 'integer' } : { [kind]: value };
}

function ofObject({ shape, catchall, unknownKeys }: Zod['_def']): object {
	const fields = Object.entries(shape());
	return {
		type: 'object',
		properties: Object.fromEntries(fields.map(([name, field]) => [name, convert(field)])),
		required: fields.filter(([, field]) => !field.isOptional()).map(([name]) => name),
		...(unknownKeys === 'strict' && { additionalProperties: false }),
		...(catchall._def.typeName !== 'ZodNever' && { additionalProperties: convert(catchall) }),
	};
}

function convert(zod?: Zod): object {
	const ofKind = KINDS[String(zod?._def?.typeName)];
	if (!zod || !ofKind) throw unreadable();
	const { description } = zod._def;
	return { ...ofKind(zod._def), ...(description !== undefined && { description }) };
}

export function inputSchemaOf(zod: Zod): JsonObject {
	// Zod would drop any other input in silence. The text leaves out what is undefined.
	const schema = JSON.parse(JSON.stringify({ additionalProperties: false, ...convert(zod) }));
	if (schema.type !== 'object') throw unreadable();
	return schema;
}

const unreadable = (): Problem =>
	new Problem('has inputs of a kind that this node cannot read', 'Use it through a sub-workflow');
