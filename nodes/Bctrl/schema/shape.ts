import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { remembered } from '../memo';
import { Budget } from './budget';
import { allows, ANYTHING, normalised, schemaTypeOf, unionsOf, type Schema } from './normalForm';

export interface Choice {
	value: JsonValue;
	title?: string;
}

/**
 * What to offer for a schema, and which readings of a value are worth a try. Undefined means "no
 * restriction". It may allow more than the schema does: only the validator decides.
 */
export interface Shape {
	types?: string[];
	choices?: Choice[];
	required: string[];
	description?: string;
	default?: JsonValue;
	items?: Schema;
}

const known = new WeakMap<Schema, Shape>();

/** Reads each part once. `underWay` ends a circle of references. */
export function shapeOf(schema = ANYTHING, budget = new Budget(), underWay?: Set<Schema>): Shape {
	if (underWay?.has(schema) && !known.has(schema)) return { required: [] };
	return remembered(known, schema, () => budget.nested(() => read(schema, budget, underWay)));
}

export const takesType = (root: JsonObject, type: string): boolean =>
	allows(shapeOf(normalised(root)).types, type);

function read(schema: Schema, budget: Budget, underWay = new Set<Schema>()): Shape {
	underWay.add(schema);
	const shapesOf = (parts: Schema[]) => parts.map((part) => shapeOf(part, budget, underWay));
	const unions = unionsOf(schema).map((variants) => either(shapesOf(variants), budget));
	const shape = all([ownShape(schema), ...shapesOf(schema.allOf), ...unions], budget);
	const isNullable = schema.keywords.nullable === true;
	return isNullable ? { ...shape, types: shape.types?.concat('null') } : shape;
}

function ownShape({ keywords, types, values: listed, required, items }: Schema): Shape {
	const values = keywords.type === 'null' ? [null] : listed;
	const title = values?.length === 1 ? textOf(keywords.title) : undefined;
	return {
		types: types ?? (values && dedupe(values.map(schemaTypeOf))),
		choices: values?.map((value) => ({ value, title })),
		required: [...required],
		description: textOf(keywords.description),
		default: keywords.default,
		items,
	};
}

/** A value must fit every one of these. */
function all(shapes: Shape[], budget: Budget): Shape {
	const required = shapes.flatMap((shape) => shape.required);
	budget.spend(required.length);
	const named = dedupe(shapes.flatMap((shape) => shape.types ?? []));
	const shared = named.filter((type) => shapes.every((shape) => allows(shape.types, type)));
	return {
		...annotations(shapes),
		types: first(shapes, 'types') && shared,
		choices: first(shapes, 'choices'),
		required: dedupe(required),
	};
}

/** A value must fit one of these. */
function either(shapes: Shape[], budget: Budget): Shape {
	for (const { choices = [], required } of shapes) budget.spend(choices.length + required.length);
	const union = <T>(lists: Array<T[] | undefined>): T[] | undefined =>
		lists.includes(undefined) ? undefined : (lists as T[][]).flat();
	const types = union(shapes.map((shape) => shape.types));
	const choices = union(shapes.map((shape) => shape.choices));
	// Pydantic's optional object is a union with null, which has no fields to require.
	const [required = [], ...others] = shapes
		.filter(({ types }) => allows(types, 'object'))
		.map((shape) => shape.required);
	const requirements = others.map((names) => new Set(names));
	return {
		...annotations(shapes),
		types: types && dedupe(types),
		choices: choices && [...new Map(choices.map((choice) => [choice.value, choice])).values()],
		required: required.filter((name) => requirements.every((names) => names.has(name))),
	};
}

const annotations = (shapes: Shape[]): Partial<Shape> => ({
	description: first(shapes, 'description'),
	default: first(shapes, 'default'),
	items: first(shapes, 'items'),
});

const first = <K extends keyof Shape>(shapes: Shape[], key: K): Shape[K] | undefined =>
	shapes.find((shape) => shape[key] !== undefined)?.[key];

const textOf = (value: unknown): string | undefined =>
	typeof value === 'string' ? value : undefined;
