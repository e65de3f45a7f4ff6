import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, listOf } from '../json';
import { quote } from '../parse/scalars';
import { unlessThrown } from '../problem';
import { mapOf, requiredOf, unionsOf } from '../schema/keywords';
import { referencesOf, type References } from '../schema/references';
import { noted, ownKeywords } from './ownKeywords';

/** Roughly, for one tool. A larger schema is shown to a smaller depth. */
const MAX_CHARACTERS = 30_000;
const CHARACTERS_PER_PART = 20;
const DEPTHS = [12, 6, 3, 2, 1];

const LEFT_OUT = 'Its details are left out here.';

/** n8n drops an empty `items`, and a provider then refuses the request with all its tools. */
const anyEntry = (): JsonObject => ({
	anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })),
});

/**
 * A tool's input schema in the part of JSON Schema that survives n8n's conversion, which drops
 * `$ref` and `oneOf`, and throws on what is malformed. Calls are checked against the original.
 */
export function modelSchema(root: JsonObject): JsonObject {
	for (const depth of DEPTHS) {
		// It throws when it is too large, or has a default that is nested too deeply to write out.
		const schema = unlessThrown(() =>
			new Rewriter(referencesOf(root)).rewrite(root, depth, [root]),
		);
		if (!schema) continue;
		const mayBeObject = schema.anyOf ?? schema.allOf ?? [schema.type].flat().includes('object');
		return mayBeObject ? schema : { type: 'object' };
	}
	const required = [...requiredOf(root)].slice(0, 50).map(quote).join(', ');
	const description = `It has too many fields to list. It requires: ${required || 'none'}.`;
	return { type: 'object', description };
}

class Rewriter {
	private characters = 0;

	constructor(private readonly references: References) {}

	/** @param outer What the references around this part lead to. */
	rewrite(given: unknown, depth: number, outer: unknown[]): JsonObject {
		const { part, targets } = this.resolve(mapOf(given));
		const own = ownKeywords(part);
		this.spend(JSON.stringify(own).length + CHARACTERS_PER_PART);

		const types = [own.type ?? []].flat();
		const [hasFields, hasEntries] = ['object', 'array'].map((type) => types.includes(type));
		if (depth === 0 || targets.some((target) => outer.includes(target))) {
			const isWhole = (types.length > 0 || 'enum' in own) && !hasFields && !hasEntries;
			return isWhole ? own : { ...noted(own, LEFT_OUT), ...(hasEntries && { items: anyEntry() }) };
		}
		const around = [...outer, ...targets];
		const inner: Inner = (child) => this.rewrite(child, depth - 1, around);
		return {
			...own,
			...(hasFields && this.fields(part, inner)),
			...(hasEntries && { items: entries(part, inner) }),
			...combinations(part, inner),
		};
	}

	/** Follows a chain of references. What stands beside a `$ref` wins over its target. */
	private resolve(start: JsonObject): { part: JsonObject; targets: unknown[] } {
		const targets = new Set<JsonObject>();
		let part = start;
		for (let next = this.references.get(start); isObject(next) && !targets.has(next);) {
			this.spend(Object.keys(part).length + Object.keys(mapOf(part.properties)).length);
			targets.add(next);
			const properties = next.properties && {
				...mapOf(next.properties),
				...mapOf(part.properties),
			};
			part = { ...next, ...part, ...(properties && { properties }) };
			next = this.references.get(next);
		}
		return { part, targets: [...targets] };
	}

	private fields(part: JsonObject, inner: Inner): JsonObject {
		const named = [part.then, part.else, part]
			.flatMap((each) => Object.entries(mapOf(mapOf(each).properties)))
			.filter(([, field]) => field !== false);
		for (const [name] of named) this.spend(name.length);
		const properties = Object.fromEntries(named.map(([name, field]) => [name, inner(field)]));
		const extra = part.additionalProperties ?? Object.values(mapOf(part.patternProperties))[0];
		// Without `properties`, n8n lets an object hold anything.
		const listsFields = named.length > 0 || 'properties' in part;
		return {
			...(listsFields && { properties, required: [...requiredOf(part)] }),
			...(extra !== undefined && { additionalProperties: extra !== false && inner(extra) }),
		};
	}

	private spend(characters: number): void {
		this.characters += characters;
		if (this.characters > MAX_CHARACTERS) throw new RangeError('The schema is too large');
	}
}

type Inner = (child: unknown) => JsonObject;

/** Whether n8n makes more of it than "any value". */
const saysSomething = (schema: JsonObject): boolean =>
	['type', 'enum', 'anyOf', 'allOf'].some((key) => key in schema);

function entries({ items, prefixItems }: JsonObject, inner: Inner): JsonObject {
	const schemas = [...listOf(prefixItems), items].flat().filter(isObject).map(inner);
	if (schemas.length === 0 || !schemas.every(saysSomething))
		return { ...schemas[0], ...anyEntry() };
	return schemas.length === 1 ? schemas[0] : { anyOf: schemas };
}

function combinations(part: JsonObject, inner: Inner): JsonObject {
	// Generators write "may be left out" as a variant that nothing fits.
	const isPossible = (variant: JsonValue): boolean =>
		variant !== false && JSON.stringify(mapOf(variant).not) !== '{}';
	const [anyOf, otherAnyOf] = unionsOf(part)
		.map((variants) => variants.filter(isPossible).map(inner))
		.filter((variants) => variants.length > 0 && variants.every(saysSomething));
	const allOf = listOf(part.allOf).map(inner).filter(saysSomething);
	if (otherAnyOf) allOf.push({ anyOf: otherAnyOf });
	return { ...(anyOf && { anyOf }), ...(allOf.length > 0 && { allOf }) };
}
