import type { JsonObject } from 'n8n-workflow';

import { oncePerObject } from '../memo';
import { matches } from './bounds';
import { Budget } from './budget';
import {
	ANYTHING,
	declaredBy,
	normalised,
	NOTHING,
	unionsOf,
	withLinked,
	type Schema,
} from './normalForm';
import { shapeOf, type Shape } from './shape';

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
