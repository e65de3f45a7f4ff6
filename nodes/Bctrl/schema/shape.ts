import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, typeOf, valuesByKey } from '../json';

/** What a JSON Schema says about a value, as far as a form cares. Undefined means "no restriction". */
export interface Shape {
	types?: string[];
	choices?: JsonValue[];
	description?: string;
	default?: JsonValue;
	items?: JsonValue;
	properties: JsonObject;
	required: string[];
}

export interface Input {
	name: string;
	isRequired: boolean;
	shape: Shape;
	/** The shape of its entries, should it be a list. */
	entries: Shape;
}

const ANYTHING: Shape = { properties: {}, required: [] };

export const allows = ({ types }: Shape, type: string): boolean =>
	!types || types.includes(type) || (type === 'integer' && types.includes('number'));

/** The top-level fields of a schema, required ones first. */
export function inputsOf(root: JsonObject): Input[] {
	const shapeOf = shapeReader(root);
	const { properties, required } = shapeReader(root, fieldsOf)(root);
	const requiredNames = new Set(required);
	return [...new Set([...required, ...Object.keys(properties)])].map((name) => {
		const shape = shapeOf(Object.hasOwn(properties, name) ? properties[name] : true);
		return { name, isRequired: requiredNames.has(name), shape, entries: shapeOf(shape.items) };
	});
}

/** Follows local references and combinators, reading each part once. Only the top level needs its fields. */
export function shapeReader(
	root: JsonObject,
	readFields?: typeof fieldsOf,
): (schema: unknown) => Shape {
	const known = new Map<JsonObject, Shape>();
	return function shapeOf(schema: unknown): Shape {
		if (!isObject(schema)) return ANYTHING;
		let shape = known.get(schema);
		if (shape) return shape;
		// Stands in while a reference leads back here.
		known.set(schema, ANYTHING);
		const alternatives = [schema.anyOf, schema.oneOf].map(listOf).filter((list) => list.length > 0);
		shape = all([
			{ ...ownShape(schema), ...readFields?.(schema) },
			...[resolve(root, schema.$ref), ...listOf(schema.allOf)].filter(isObject).map(shapeOf),
			...alternatives.map((list) => either(list.map(shapeOf))),
		]);
		if (schema.nullable === true) shape = { ...shape, types: shape.types?.concat('null') };
		known.set(schema, shape);
		return shape;
	};
}

function ownShape(schema: JsonObject): Shape {
	const listed = Array.isArray(schema.enum) ? schema.enum : undefined;
	const choices = 'const' in schema ? [schema.const] : listed;
	return {
		...ANYTHING,
		types: schema.type ? [schema.type].flat().map(String) : choices && unique(choices.map(typeOf)),
		choices: schema.type === 'null' ? [null] : choices,
		description: typeof schema.description === 'string' ? schema.description : undefined,
		default: schema.default,
		items: schema.items,
	};
}

const fieldsOf = (schema: JsonObject): Pick<Shape, 'properties' | 'required'> => ({
	properties: isObject(schema.properties) ? schema.properties : {},
	required: listOf(schema.required).map(String),
});

/** A value must fit every one of these. Where they differ, the first decides and BCTRL checks the rest. */
function all(shapes: Shape[]): Shape {
	if (shapes.length === 1) return shapes[0];
	return {
		...merged(shapes, 'allOf'),
		types: first(shapes, 'types'),
		choices: first(shapes, 'choices'),
		required: unique(shapes.flatMap(({ required }) => required)),
	};
}

/** A value must fit one of these. */
function either(shapes: Shape[]): Shape {
	const union = <T>(lists: Array<T[] | undefined>): T[] | undefined =>
		lists.includes(undefined) ? undefined : unique((lists as T[][]).flat());
	const requirements = shapes.map(({ required }) => new Set(required));
	return {
		...merged(shapes, 'anyOf'),
		types: union(shapes.map(({ types }) => types)),
		choices: union(shapes.map(({ choices }) => choices)),
		required: shapes[0].required.filter((name) => requirements.every((set) => set.has(name))),
	};
}

function merged(shapes: Shape[], combinator: 'allOf' | 'anyOf'): Omit<Shape, 'required'> {
	const variants = valuesByKey(shapes.map(({ properties }) => properties));
	return {
		description: first(shapes, 'description'),
		default: first(shapes, 'default'),
		items: first(shapes, 'items'),
		properties: Object.fromEntries(variants.map(([name, each]) => [name, { [combinator]: each }])),
	};
}

function resolve(root: JsonObject, reference: unknown): unknown {
	if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
	const steps = reference
		.replace(/(%[0-9a-f]{2})+/gi, (bytes) =>
			Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
		)
		.split('/')
		.slice(1)
		.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
	return steps.reduce<unknown>((parent, step) => (parent as JsonObject | null)?.[step], root);
}

const first = <K extends keyof Shape>(shapes: Shape[], key: K): Shape[K] | undefined =>
	shapes.find((shape) => shape[key] !== undefined)?.[key];

const listOf = (value: unknown): JsonValue[] => (Array.isArray(value) ? value : []);

const unique = <T>(values: T[]): T[] => [...new Set(values)];
