import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { oncePerObject, remembered } from '../memo';
import { matches } from './bounds';
import { Budget } from './budget';
import {
	allows,
	ANYTHING,
	declaredBy,
	normalised,
	NOTHING,
	schemaTypeOf,
	unionsOf,
	withLinked,
	type Schema,
} from './normalForm';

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

export interface Input {
	name: string;
	/** Whether it must be filled in. One that takes null need not be. */
	isRequired: boolean;
	shape: Shape;
	/** The shape of its entries, should it be a list. */
	entries: Shape;
}

/** The top-level fields of a schema, required ones first. */
export function inputsOf(root: JsonObject): Input[] {
	const budget = new Budget();
	const required = new Set(shapeOf(normalised(root), budget).required);
	const fields = fieldsOf(root);
	return [...new Set([...required, ...fields.keys()])].map((name) => {
		const shape = shapeOf(fields.get(name), budget);
		const isRequired = required.has(name) && !shape.types?.includes('null');
		return { name, isRequired, shape, entries: shapeOf(shape.items, budget) };
	});
}

export const fieldsOf = (root: JsonObject) => topLevelOf(normalised(root)).fields;

export const takesAnyField = (root: JsonObject): boolean => topLevelOf(normalised(root)).takesAny;

/** Whether a schema asks for a field: by name, by pattern, or by saying that it takes any. */
export function takesField(root: JsonObject, name: string): boolean {
	const { fields, takesAny, patterns } = topLevelOf(normalised(root));
	return takesAny || fields.has(name) || patterns.some((each) => matches(each, name) !== false);
}

/** Each field that a schema names anywhere for its object, and which others it takes. No schema is too large for this. */
export const topLevelOf = oncePerObject((schema: Schema) => {
	const certain = withLinked(schema);
	const possible = withLinked(schema, (part) => [
		...unionsOf(part).flat(),
		...[part.then ?? ANYTHING, part.else ?? ANYTHING],
		...part.dependentSchemas.values(),
	]);
	// A condition may test a field that nothing else names.
	const conditions = possible.flatMap((part) => part.if ?? []);
	const required = (parts: Schema[]) => parts.flatMap((part) => [...part.required]);
	const [always, sometimes] = [declaredBy(certain), declaredBy(possible)];
	const names = [
		...required(certain),
		...declaredBy([...possible, ...conditions]).keys(),
		...required([...possible, ...conditions]),
	];
	const schemaOf = (name: string): Schema => {
		const allOf = always.get(name);
		return allOf ? { ...ANYTHING, allOf } : { ...ANYTHING, anyOf: sometimes.get(name) ?? [] };
	};
	const extras = possible.flatMap(
		(part) => part.additionalProperties ?? part.unevaluatedProperties ?? [],
	);
	const listsFields = possible.some(
		({ keywords }) => 'properties' in keywords || 'patternProperties' in keywords,
	);
	return {
		fields: new Map(names.map((name) => [name, schemaOf(name)])),
		takesAny: extras.length > 0 ? extras.some((extra) => extra !== NOTHING) : !listsFields,
		patterns: possible.flatMap((part) => [...part.patternProperties.keys()]),
	};
});
