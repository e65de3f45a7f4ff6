import type { JsonObject, JsonValue } from 'n8n-workflow';

import {
	isObject,
	listOf,
	objectOf,
	parseOrUndefined,
	sameJson,
	typeOf,
	valuesByKey,
} from '../json';
import { oncePerObject, remembered } from '../memo';
import { unlessThrown } from '../problem';
import { matches } from './bounds';

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

/** The keywords that hold one schema, a list of them, and schemas by name. */
export const HOLDS_ONE = [
	...(['not', 'if', 'then', 'else', 'items', 'contains', 'unevaluatedItems'] as const),
	...(['additionalProperties', 'unevaluatedProperties', 'propertyNames'] as const),
];
export const HOLDS_LIST = ['allOf', 'anyOf', 'oneOf', 'prefixItems'] as const;
export const HOLDS_MAP = ['properties', 'patternProperties', 'dependentSchemas'] as const;

export const isAmong = <T extends string>(keywords: readonly T[], key: string): key is T =>
	keywords.includes(key as T);

export const holdsSchemas = (key: string): boolean =>
	[HOLDS_ONE, HOLDS_LIST, HOLDS_MAP].some((keywords) => isAmong(keywords, key));

/**
 * A part of a JSON Schema, whatever its dialect, linked to the parts that it holds.
 * What its `$ref` leads to is the first of `allOf`, so the links may form a circle.
 */
export interface Schema
	extends
		Partial<Record<(typeof HOLDS_ONE)[number], Schema>>,
		Record<(typeof HOLDS_LIST)[number], Schema[]>,
		Record<(typeof HOLDS_MAP)[number], ReadonlyMap<string, Schema>> {
	/** Its JSON, for bounds, descriptions and defaults. */
	keywords: JsonObject;
	/** Undefined stands for every type. */
	types: string[] | undefined;
	/** What `enum` and `const` allow. */
	values: JsonValue[] | undefined;
	required: ReadonlySet<string>;
}

export const ANYTHING: Schema = {
	keywords: {},
	types: undefined,
	values: undefined,
	required: new Set(),
	allOf: [],
	anyOf: [],
	oneOf: [],
	prefixItems: [],
	properties: new Map(),
	patternProperties: new Map(),
	dependentSchemas: new Map(),
};
export const NOTHING: Schema = { ...ANYTHING, types: [], values: [] };
/** Stands for what cannot be judged here, such as a `$ref` to a URL or an anchor. */
export const LEFT_TO_BCTRL: Schema = { ...ANYTHING };
/** Stands for the target of a `$ref` that points nowhere. */
export const MISSING: Schema = { ...ANYTHING };

export const normalised = oncePerObject((root: JsonObject): Schema => partsOf(root)[0] ?? NOTHING);

/** Every part that a schema uses, starting with its root. Nothing else reads a `$ref`. */
export function partsOf(root: JsonObject): Schema[] {
	const parts = new Map<JsonObject, Schema>();
	// A part with an `$id` is a document of its own, whose references are left to BCTRL.
	const embedded = new Set<JsonValue | undefined>();
	const hasOwnId = (part: unknown): boolean =>
		part !== root && isObject(part) && (isAddress(part.$id) || isAddress(part.id));

	function schemaFor(part: JsonValue | undefined): Schema {
		if (!isObject(part)) return part === false ? NOTHING : ANYTHING;
		// Zod writes `false` like this.
		if (part.not === true || sameJson(part.not, {})) return NOTHING;
		return remembered(parts, part, () => ({ ...ANYTHING, keywords: inLatestDialect(part) }));
	}

	function embeddedSchemaFor(part: JsonValue | undefined): Schema {
		embedded.add(part);
		return schemaFor(part);
	}

	function targetOf($ref: JsonValue | undefined): Schema {
		if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref)) return LEFT_TO_BCTRL;
		const path = valuesAlong($ref, root);
		const target = path.pop();
		if (path.some(hasOwnId)) return LEFT_TO_BCTRL;
		return target === undefined ? MISSING : schemaFor(target);
	}

	schemaFor(root);
	// A map's loop also visits what is added during it, so a chain of any length needs no recursion.
	for (const [part, schema] of parts) {
		const isEmbedded = embedded.has(part) || hasOwnId(part);
		readKeywords(schema, isEmbedded ? embeddedSchemaFor : schemaFor);
		if ('$ref' in part) {
			schema.allOf = [isEmbedded ? LEFT_TO_BCTRL : targetOf(part.$ref), ...schema.allOf];
		}
	}
	return [...parts.values()];
}

function readKeywords(schema: Schema, schemaFor: (part: JsonValue) => Schema): void {
	const { keywords } = schema;
	for (const key of Object.keys(keywords)) {
		const held = keywords[key];
		if (key === 'type') schema.types = typesOf(keywords);
		else if (key === 'enum' || key === 'const') schema.values = valuesOf(keywords);
		else if (key === 'required') schema.required = new Set(listOf(held).filter(isText));
		else if (isAmong(HOLDS_ONE, key) && held !== null) schema[key] = schemaFor(held);
		else if (isAmong(HOLDS_LIST, key)) schema[key] = listOf(held).map(schemaFor);
		else if (isAmong(HOLDS_MAP, key)) {
			const named = Object.entries(objectOf(held));
			schema[key] = new Map(named.map(([name, part]) => [name, schemaFor(part)]));
		}
	}
}

/** Rewrites what older drafts and Gemini say in other words than draft 2020-12. */
function inLatestDialect(written: JsonObject): JsonObject {
	const { items, additionalItems = null, minimum = null, maximum = null } = written;
	const { dependencies, dependentRequired, dependentSchemas } = written;
	let part = written;
	if (Array.isArray(items)) part = { ...part, prefixItems: items, items: additionalItems };
	if (part.exclusiveMinimum === true) part = { ...part, exclusiveMinimum: minimum };
	if (part.exclusiveMaximum === true) part = { ...part, exclusiveMaximum: maximum };
	if (part.type === 'INTEGER' && Array.isArray(part.enum)) {
		const parsed = (each: JsonValue) => (isText(each) ? (parseOrUndefined(each) ?? each) : each);
		part = { ...part, enum: listOf(part.enum).map(parsed) };
	}
	if (!dependencies && !dependentRequired) return part;
	const asSchema = (each: JsonValue) => (Array.isArray(each) ? { required: each } : each);
	const byField = valuesByKey([dependencies, dependentRequired, dependentSchemas].map(objectOf));
	const schemas = byField.map(([name, all]) => [name, { allOf: all.map(asSchema) }]);
	return { ...part, dependentSchemas: Object.fromEntries(schemas) };
}

/** Undefined when the part names no type, or one that JSON Schema lacks. Gemini writes them in capitals. */
export function typesOf({ type }: JsonObject): string[] | undefined {
	const names = (isText(type) ? [type] : listOf(type)).map((name) =>
		isText(name) ? name.toLowerCase() : '',
	);
	return names.length > 0 && names.every((name) => TYPES.includes(name)) ? names : undefined;
}

function valuesOf(part: JsonObject): JsonValue[] | undefined {
	const choices = Array.isArray(part.enum) ? part.enum : undefined;
	if (!('const' in part)) return choices;
	return choices?.filter((each) => sameJson(each, part.const)) ?? [part.const];
}

const isText = (value: unknown): value is string => typeof value === 'string';

/** An ID that starts with "#" is only an anchor. */
const isAddress = (id: unknown): boolean => isText(id) && /^[^#]/.test(id);

/** What a JSON pointer passes through, from the root to its target. */
function valuesAlong(pointer: string, root: JsonObject): Array<JsonValue | undefined> {
	const path: Array<JsonValue | undefined> = [root];
	for (const step of pointer.split('/').slice(1)) {
		const decoded = unlessThrown(() => decodeURIComponent(step)) ?? step;
		const key = decoded.replaceAll('~1', '/').replaceAll('~0', '~');
		const parent = Object(path.at(-1)) as JsonObject;
		path.push(Object.hasOwn(parent, key) ? parent[key] : undefined);
	}
	return path;
}

export const schemaTypeOf = (value: JsonValue): string =>
	Number.isInteger(value) ? 'integer' : typeOf(value);

export const allows = (types: string[] | undefined, type: string): boolean =>
	!types || types.includes(type) || (type === 'integer' && types.includes('number'));

/** The unions that a value must satisfy, each as its list of variants. */
export const unionsOf = ({ anyOf, oneOf }: Schema): Schema[][] =>
	[anyOf, oneOf].filter((variants) => variants.length > 0);

/** The schemas that this one has for an object's field. */
export function schemasOfField(schema: Schema, name: string): Schema[] {
	const declared = schema.properties.get(name);
	const schemas = declared ? [declared] : [];
	for (const [pattern, part] of schema.patternProperties) {
		const isMatch = matches(pattern, name);
		if (isMatch !== false) schemas.push(isMatch ? part : LEFT_TO_BCTRL);
	}
	return schemas.length > 0 ? schemas : [schema.additionalProperties ?? ANYTHING];
}

export const schemaOfEntry = ({ prefixItems, items }: Schema, index: number): Schema =>
	prefixItems[index] ?? items ?? ANYTHING;

/** A schema and all that it brings in, by `allOf` and by the links that `more` picks. */
export function withLinked(schema: Schema, more?: (part: Schema) => Schema[]): Schema[] {
	const parts = new Set([schema]);
	for (const part of parts) {
		for (const each of part.allOf.concat(more?.(part) ?? [])) parts.add(each);
	}
	return [...parts];
}

/** The schemas that these parts have for each field that they declare. */
export function declaredBy(parts: Schema[]): Map<string, Schema[]> {
	const fields = new Map<string, Schema[]>();
	for (const { properties } of parts) {
		for (const [name, field] of properties) remembered(fields, name, () => []).push(field);
	}
	return fields;
}
