import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, listOf, objectOf, valuesByKey } from '../json';
import { oncePerObject } from '../memo';
import { Budget } from './budget';
import { matches, requiredOf, unionsOf } from './keywords';
import { referencesOf } from './references';
import { shapeReader, type Shape } from './shape';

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
	const shapeOf = shapeReader(root, new Budget());
	const required = new Set(shapeOf(root).required);
	const fields = fieldsOf(root);
	return [...new Set([...required, ...fields.keys()])].map((name) => {
		const shape = shapeOf(fields.get(name));
		const isRequired = required.has(name) && !shape.types?.includes('null');
		return { name, isRequired, shape, entries: shapeOf(shape.items) };
	});
}

/** Each top-level field that a schema names anywhere, with a schema for it. No schema is too large for this. */
export const fieldsOf = oncePerObject((root: JsonObject): Map<string, JsonValue> => {
	const { certain, possible } = topLevelParts(root);
	const declared = (parts: JsonObject[]): Map<string, JsonValue[]> =>
		new Map(valuesByKey(parts.map(({ properties }) => objectOf(properties))));
	const required = (parts: JsonObject[]) => parts.flatMap((part) => [...requiredOf(part)]);
	const [always, sometimes] = [declared(certain), declared(possible)];
	// A condition may test a field that nothing else names.
	const conditions = possible.map((part) => objectOf(part.if));
	const names = [
		...required(certain),
		...sometimes.keys(),
		...declared(conditions).keys(),
		...required([...possible, ...conditions]),
	];
	const schemaOf = (name: string): JsonObject =>
		always.has(name) ? { allOf: always.get(name) ?? [] } : { anyOf: sometimes.get(name) ?? [] };
	return new Map(names.map((name) => [name, schemaOf(name)]));
});

/** Whether a schema asks for a field: by name, by pattern, or by saying that it takes any. */
export function takesField(root: JsonObject, name: string): boolean {
	const { takesAny, patterns } = unnamedFields(root);
	return (
		takesAny || fieldsOf(root).has(name) || patterns.some((each) => matches(each, name) !== false)
	);
}

export const takesAnyField = (root: JsonObject): boolean => unnamedFields(root).takesAny;

const unnamedFields = oncePerObject((root: JsonObject) => {
	const { possible } = topLevelParts(root);
	const extras = possible.flatMap(
		(part) => part.additionalProperties ?? part.unevaluatedProperties ?? [],
	);
	const listsFields = possible.some((part) => 'properties' in part || 'patternProperties' in part);
	return {
		takesAny: extras.length > 0 ? extras.some((extra) => extra !== false) : !listsFields,
		patterns: possible.flatMap((part) => Object.keys(objectOf(part.patternProperties))),
	};
});

/** The parts of a schema that are certain to apply to the whole value, and all that may. */
function topLevelParts(root: JsonObject): Record<'certain' | 'possible', JsonObject[]> {
	const certain = (part: JsonObject): unknown[] => [
		referencesOf(root).get(part),
		...listOf(part.allOf),
	];
	const possible = (part: JsonObject): unknown[] => [
		...certain(part),
		...unionsOf(part).flat(),
		...[part.then, part.else],
		...Object.values({ ...objectOf(part.dependencies), ...objectOf(part.dependentSchemas) }),
	];
	const reach = (next: typeof certain): JsonObject[] => {
		const parts = new Set([root]);
		for (const part of parts) for (const each of next(part).filter(isObject)) parts.add(each);
		return [...parts];
	};
	return { certain: reach(certain), possible: reach(possible) };
}
