import type { JsonValue } from 'n8n-workflow';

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
export type Verdict = 'accepted' | 'unsure' | Mismatch;

export const isMismatch = (verdict: Verdict): verdict is Mismatch => typeof verdict === 'object';

/** The verdict on a part, as one on the object or list that holds it. */
export const under = (step: string | number, verdict: Verdict): Verdict =>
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
export function everyOf(verdicts: Verdict[]): Verdict {
	const mismatches = verdicts.filter(isMismatch);
	if (mismatches.length === 0) return verdicts.includes('unsure') ? 'unsure' : 'accepted';
	return mismatches.reduce((first, next) => (nearness(next) < nearness(first) ? next : first));
}

/** The verdict where one must accept. */
export function someOf(verdicts: Verdict[]): Verdict {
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
