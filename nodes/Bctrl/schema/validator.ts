import type { JsonObject, JsonValue } from 'n8n-workflow';

import { canonicalJson, isObject, listOf, objectOf, sameJson } from '../json';
import { oncePerObject } from '../memo';
import { brokenBound, isLeftToBctrl } from './bounds';
import { Budget } from './budget';
import {
	allows,
	enumOf,
	LEFT_TO_BCTRL,
	requiredOf,
	schemaOfEntry,
	schemasOfField,
	schemaTypeOf,
	typesOf,
} from './keywords';
import { referencesOf } from './references';
import { Visits } from './visits';

const choicesOf = oncePerObject((schema: JsonObject) => {
	const choices = enumOf(schema);
	return choices && new Set(choices.map(canonicalJson));
});

export const validate = (
	root: JsonObject,
	value: JsonValue,
	isLeftUnchecked?: Validator['isLeftUnchecked'],
): Verdict => new Validator(root, new Budget(), isLeftUnchecked).check(root, value);

/** The one answer to whether a schema accepts a value. It never rejects what BCTRL might accept. */
export class Validator {
	private readonly visits = new Visits<Verdict>();

	constructor(
		private readonly root: JsonObject,
		private readonly budget: Budget,
		/** `isOptional` is for an object's field that is not required. */
		readonly isLeftUnchecked?: (value: JsonValue, isOptional: boolean) => boolean,
	) {}

	check(schema: JsonValue, value: JsonValue, isOptional = false): Verdict {
		this.budget.spend(1);
		if (this.isLeftUnchecked?.(value, isOptional)) return 'unsure';
		if (!isObject(schema)) return schema === false ? { path: [], value, schema } : 'accepted';
		const judge = (): Verdict => this.budget.nested(() => this.judge(schema, value));
		// Other checks are cheaper to repeat than to remember.
		const isCostly = typeof value === 'object' || '$ref' in schema;
		return isCostly ? this.visits.once(schema, value, 'unsure', judge) : judge();
	}

	/** The schemas that this value must fit besides `schema` itself, apart from unions. */
	alsoApplying(schema: JsonObject, value: JsonValue): JsonValue[] {
		const parts = [...listOf(schema.allOf)];
		if ('$ref' in schema) parts.push(referencesOf(this.root).get(schema) ?? LEFT_TO_BCTRL);
		if ('if' in schema) {
			const verdict = this.check(schema.if, value);
			const branch = verdict === 'accepted' ? schema.then : schema.else;
			parts.push(verdict === 'unsure' ? LEFT_TO_BCTRL : (branch ?? true));
		}
		for (const keyword of ['dependencies', 'dependentSchemas', 'dependentRequired']) {
			for (const [name, part] of Object.entries(objectOf(schema[keyword]))) {
				this.budget.spend(1);
				if (!Object.hasOwn(objectOf(value), name)) continue;
				parts.push(Array.isArray(part) ? { required: part } : part);
			}
		}
		return parts;
	}

	private judge(schema: JsonObject, value: JsonValue): Verdict {
		const here = { path: [], value, schema };
		// OpenAPI's and Gemini's way to allow null. Validators differ on whether it outweighs other keywords.
		const isAllowedNull = value === null && schema.nullable === true;
		const isOfKind =
			(isAllowedNull || allows(typesOf(schema), schemaTypeOf(value))) &&
			(!('const' in schema) || sameJson(schema.const, value)) &&
			(choicesOf(schema)?.has(canonicalJson(value)) ?? true);
		if (!isOfKind) return isAllowedNull ? 'unsure' : here;

		const verdicts = this.checkParts(schema, value);
		const rule = brokenBound(schema, value);
		if (rule) verdicts.push({ ...here, rule });
		if (isLeftToBctrl(schema, value)) verdicts.push('unsure');
		for (const part of this.alsoApplying(schema, value)) verdicts.push(this.check(part, value));

		for (const keyword of ['anyOf', 'oneOf']) {
			const variants = listOf(schema[keyword]).map((variant) => this.check(variant, value));
			if (variants.length > 0) verdicts.push(someOf(variants));
			const fitting = variants.filter((verdict) => !isMismatch(verdict));
			if (keyword === 'anyOf' || fitting.length < 2) continue;
			const isSure = fitting.filter((verdict) => verdict === 'accepted').length > 1;
			verdicts.push(isSure ? { ...here, rule: 'must fit only one of its variants' } : 'unsure');
		}
		if ('not' in schema) {
			const verdict = this.check(schema.not, value);
			if (!isMismatch(verdict)) verdicts.push(verdict === 'unsure' ? verdict : here);
		}
		return isAllowedNull && verdicts.some(isMismatch) ? 'unsure' : everyOf(verdicts);
	}

	/** The verdicts on a list's entries or an object's fields. */
	private checkParts(schema: JsonObject, value: JsonValue): Verdict[] {
		if (Array.isArray(value)) {
			return value.map((entry, at) => under(at, this.check(schemaOfEntry(schema, at), entry)));
		}
		if (!isObject(value)) return [];
		const fields = Object.entries(value);
		const required = requiredOf(schema);
		this.budget.spend(fields.length * Object.keys(objectOf(schema.patternProperties)).length);
		const verdicts = fields.flatMap(([name, field]) =>
			schemasOfField(schema, name).map((part) =>
				under(name, this.check(part, field, !required.has(name))),
			),
		);
		for (const name of required) {
			if (!Object.hasOwn(value, name))
				return [...verdicts, { path: [name], value: undefined, schema }];
		}
		return verdicts;
	}
}

/** Why a schema rejects a value. */
export interface Mismatch {
	/** The field names and list positions that lead to the part at fault. */
	path: Array<string | number>;
	/** That part. Undefined for a required field that is missing. */
	value: JsonValue | undefined;
	/** The schema that rejects it. */
	schema: JsonValue;
	/** The rule that it breaks, as in "must be at most 5". Undefined for a wrong type or choice. */
	rule?: string;
}

/** "unsure" is for what only BCTRL can judge, such as a `format` or a `$ref` to a URL. */
type Verdict = 'accepted' | 'unsure' | Mismatch;

export const isMismatch = (verdict: Verdict): verdict is Mismatch => typeof verdict === 'object';

/** The verdict on a part, as one on the object or list that holds it. */
const under = (step: string | number, verdict: Verdict): Verdict =>
	isMismatch(verdict) ? { ...verdict, path: [step, ...verdict.path] } : verdict;

/**
 * How near a value came to fitting, to tell which variant of a union was meant.
 * It is of the wrong kind (0), has a field that names another variant (1), or only has a flaw (2).
 */
function nearness({ path, schema, rule, value }: Mismatch): number {
	if (rule !== undefined || value === undefined || path.length > 1) return 2;
	if (path.length === 0) return 0;
	const { const: only, enum: choices } = Object(schema) as Record<string, unknown>;
	return only !== undefined || (Array.isArray(choices) && choices.length === 1) ? 1 : 2;
}

/** The verdict where all must accept. A field that names another variant says most. */
function everyOf(verdicts: Verdict[]): Verdict {
	const mismatches = verdicts.filter(isMismatch);
	if (mismatches.length === 0) return verdicts.includes('unsure') ? 'unsure' : 'accepted';
	return mismatches.reduce((first, next) => (nearness(next) < nearness(first) ? next : first));
}

/** The verdict where one must accept. */
function someOf(verdicts: Verdict[]): Verdict {
	const mismatches = verdicts.filter(isMismatch);
	if (mismatches.length < verdicts.length) {
		return verdicts.includes('accepted') ? 'accepted' : 'unsure';
	}
	const meant = nearest(mismatches);
	if (nearness(meant) === 2) return meant;
	// No variant was meant, so say what all of them take.
	const alike = mismatches.filter(({ path }) => path[0] === meant.path[0]);
	return { ...meant, schema: { anyOf: alike.map(({ schema }) => schema) } };
}

/** The first of those that came nearest to fitting. */
export const nearest = <T extends Mismatch>(mismatches: T[]): T =>
	mismatches.reduce((best, next) => (nearness(next) > nearness(best) ? next : best));
