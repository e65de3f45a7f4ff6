import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { isObject, listOf } from '../json';
import { oncePerObject } from '../memo';
import { Budget } from './budget';
import { allows, enumOf, requiredOf, schemaTypeOf, typesOf, unionsOf } from './keywords';
import { referencesOf } from './references';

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
	items?: JsonValue;
}

export type ShapeReader = (schema: JsonValue | undefined) => Shape;

const ANYTHING: Shape = { required: [] };
const NOTHING: Shape = { types: [], choices: [], required: [] };

const knownShapes = oncePerObject<JsonObject, WeakMap<JsonObject, Shape>>(() => new WeakMap());

/** Reads the parts of `root`, each once, following references and unions. */
export function shapeReader(root: JsonObject, budget: Budget): ShapeReader {
	const known = knownShapes(root);
	const underWay = new Set<JsonObject>();

	function shapeOf(schema: JsonValue | undefined): Shape {
		if (!isObject(schema)) return schema === false ? NOTHING : ANYTHING;
		if (!known.has(schema) && !underWay.has(schema)) {
			underWay.add(schema);
			const shape = budget.nested(() => read(schema));
			known.set(schema, shape);
		}
		return known.get(schema) ?? ANYTHING;
	}

	function read(schema: JsonObject): Shape {
		// Zod writes an optional value as a union with this.
		if (schema.not === true || (isObject(schema.not) && Object.keys(schema.not).length === 0)) {
			return NOTHING;
		}
		const parts = [referencesOf(root).get(schema), ...listOf(schema.allOf)].map(shapeOf);
		const unions = unionsOf(schema).map((variants) => either(variants.map(shapeOf), budget));
		const shape = all([ownShape(schema), ...parts, ...unions], budget);
		return schema.nullable === true ? { ...shape, types: shape.types?.concat('null') } : shape;
	}

	return shapeOf;
}

export const takesType = (root: JsonObject, type: string): boolean =>
	allows(shapeReader(root, new Budget())(root).types, type);

function ownShape(schema: JsonObject): Shape {
	const values =
		'const' in schema ? [schema.const] : schema.type === 'null' ? [null] : enumOf(schema);
	const title = values?.length === 1 ? textOf(schema.title) : undefined;
	return {
		types: typesOf(schema) ?? (values && dedupe(values.map(schemaTypeOf))),
		choices: values?.map((value) => ({ value, title })),
		required: [...requiredOf(schema)],
		description: textOf(schema.description),
		default: schema.default,
		items: schema.items,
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
function either(variants: Shape[], budget: Budget): Shape {
	const shapes = variants.filter((shape) => shape !== NOTHING);
	for (const { choices = [], required } of shapes) budget.spend(choices.length + required.length);
	const union = <T>(lists: Array<T[] | undefined>): T[] | undefined =>
		lists.includes(undefined) ? undefined : (lists as T[][]).flat();
	const types = union(shapes.map((shape) => shape.types));
	const choices = union(shapes.map((shape) => shape.choices));
	// Pydantic's optional object is a union with null, which has no fields to require.
	const [{ required } = ANYTHING, ...others] = shapes.filter((each) =>
		allows(each.types, 'object'),
	);
	const requirements = others.map((shape) => new Set(shape.required));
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
