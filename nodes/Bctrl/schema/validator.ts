import type { JsonObject, JsonValue } from 'n8n-workflow';

import { canonicalJson, isObject, objectOf } from '../json';
import { oncePerObject } from '../memo';
import { brokenBound, isLeftToBctrl } from './bounds';
import { Budget, Visits } from './budget';
import {
	allows,
	ANYTHING,
	LEFT_TO_BCTRL,
	MISSING,
	normalised,
	schemaOfEntry,
	schemasOfField,
	schemaTypeOf,
	unionsOf,
	type Schema,
} from './normalForm';

/** Why a schema rejects a value. */
export interface Mismatch {
	/** The field names and list positions that lead to the part at fault. */
	path: Array<string | number>;
	/** That part. Undefined for a required field that is missing. */
	value: JsonValue | undefined;
	/** The schema that rejects it. */
	schema: Schema;
	/** The rule that it breaks, as in "must be at most 5". Undefined for a wrong type or choice. */
	rule?: string;
}

/** "unsure" is for what only BCTRL can judge, such as a `format` or a `$ref` to a URL. */
type Verdict = 'accepted' | 'unsure' | Mismatch;

export const isMismatch = (verdict: Verdict): verdict is Mismatch => typeof verdict === 'object';

const choicesOf = oncePerObject((values: JsonValue[]) => new Set(values.map(canonicalJson)));

/** `isOptional` is for an object's field that is not required. */
type Exemption = (value: JsonValue, isOptional: boolean) => boolean;

export const validate = (root: JsonObject, value: JsonValue, isExempt?: Exemption): Verdict =>
	new Validator(new Budget(), isExempt).check(normalised(root), value);

/** The one answer to whether a schema accepts a value. It never rejects what BCTRL might accept. */
export class Validator {
	private readonly visits = new Visits<Verdict>();

	constructor(
		private readonly budget: Budget,
		private readonly isExempt?: Exemption,
	) {}

	check(schema: Schema, value: JsonValue, isOptional = false): Verdict {
		this.budget.spend(1);
		if (schema === LEFT_TO_BCTRL || schema === MISSING) return 'unsure';
		if (this.isExempt?.(value, isOptional)) return 'unsure';
		if (schema === ANYTHING) return 'accepted';
		const judge = (): Verdict => this.budget.nested(() => this.judge(schema, value));
		// Other checks are cheaper to repeat than to remember.
		const isCostly = typeof value === 'object' || schema.allOf.length > 0;
		return isCostly ? this.visits.once(schema, value, 'unsure', judge) : judge();
	}

	/** The schemas that this value must fit besides `schema` itself, apart from unions. */
	alsoApplying(schema: Schema, value: JsonValue): Schema[] {
		const parts = [...schema.allOf];
		if (schema.if) {
			const verdict = this.check(schema.if, value);
			const branch = verdict === 'accepted' ? schema.then : schema.else;
			parts.push(verdict === 'unsure' ? LEFT_TO_BCTRL : (branch ?? ANYTHING));
		}
		this.budget.spend(schema.dependentSchemas.size);
		for (const [name, part] of schema.dependentSchemas) {
			if (Object.hasOwn(objectOf(value), name)) parts.push(part);
		}
		return parts;
	}

	private judge(schema: Schema, value: JsonValue): Verdict {
		const { keywords, types, values } = schema;
		const here = { path: [], value, schema };
		// OpenAPI's and Gemini's way to allow null. Validators differ on whether it outweighs other keywords.
		const isAllowedNull = value === null && keywords.nullable === true;
		const isOfKind =
			(isAllowedNull || allows(types, schemaTypeOf(value))) &&
			(!values || choicesOf(values).has(canonicalJson(value)));
		if (!isOfKind) return isAllowedNull ? 'unsure' : here;

		const verdicts = this.checkParts(schema, value);
		const rule = brokenBound(keywords, value);
		if (rule) verdicts.push({ ...here, rule });
		if (isLeftToBctrl(keywords, value)) verdicts.push('unsure');
		for (const part of this.alsoApplying(schema, value)) verdicts.push(this.check(part, value));

		for (const union of unionsOf(schema)) {
			const variants = union.map((variant) => this.check(variant, value));
			verdicts.push(someOf(variants));
			const fitting = variants.filter((verdict) => !isMismatch(verdict));
			if (union === schema.anyOf || fitting.length < 2) continue;
			const isSure = fitting.filter((verdict) => verdict === 'accepted').length > 1;
			verdicts.push(isSure ? { ...here, rule: 'must fit only one of its variants' } : 'unsure');
		}
		if (schema.not) {
			const verdict = this.check(schema.not, value);
			if (!isMismatch(verdict)) verdicts.push(verdict === 'unsure' ? verdict : here);
		}
		return isAllowedNull && verdicts.some(isMismatch) ? 'unsure' : everyOf(verdicts);
	}

	/** The verdicts on a list's entries or an object's fields. */
	private checkParts(schema: Schema, value: JsonValue): Verdict[] {
		if (Array.isArray(value)) {
			return value.map((entry, at) => under(at, this.check(schemaOfEntry(schema, at), entry)));
		}
		if (!isObject(value)) return [];
		const fields = Object.entries(value);
		const { required, patternProperties } = schema;
		this.budget.spend(fields.length * patternProperties.size);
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
	return schema.values?.length === 1 ? 1 : 2;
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
	return { ...meant, schema: { ...ANYTHING, anyOf: alike.map(({ schema }) => schema) } };
}

/** The first of those that came nearest to fitting. */
export const nearest = <T extends Mismatch>(mismatches: T[]): T =>
	mismatches.reduce((best, next) => (nearness(next) > nearness(best) ? next : best));
