// The one place that judges an expression: each {{ }} by its own value, and by the kind of its field.
import { ExpressionParser, type IDataObject } from 'n8n-workflow';

import { isDate, isObject, objectOf, withoutEscapedQuotes } from '../json';
import { remembered } from '../memo';
import { assertNoFormulaError, isNone, NONE } from '../parse/cellText';
import { looksNested } from '../parse/jsonText';
import { nearlyNamed, otherSpelling } from '../parse/nearest';
import { flattened, isBlank } from '../parse/scalars';
import { Problem, quote } from '../problem';
import { asLookup, plainLookup, type Lookup } from './plainLookup';

/**
 * Among other text, no {{ }} may give undefined, null or an object. Beyond that:
 * - `target` says what is acted on, so none may be blank.
 * - `setting` may be undefined for some items, but not for all.
 * - `input`, of a call or task, may be undefined unless the item spells that name otherwise.
 */
export type Kind = 'target' | 'setting' | 'input';

/** How a field is read. */
export interface Reading {
	kind: Kind;
	isOptional: boolean;
	isJson: boolean;
}

/** A {{ }}, or the text between two. */
interface Part {
	written: string;
	isCode: boolean;
	lookup?: Lookup;
}

/** The expressions of one run of a node. */
export class Expressions {
	private readonly parts = new Map<string, Part[]>();
	private readonly results = new Map<string, Map<number, unknown>>();
	private readonly isEverDefined = new Map<string, boolean>();

	/** @param items The `$json` of each item, where that is known. */
	constructor(
		private readonly evaluateInN8n: (expression: string, index: number) => unknown,
		private readonly items: Array<IDataObject | undefined>,
	) {}

	/** @param expression Without its leading "=". */
	valueOf(expression: string, index: number, reading: Reading): unknown {
		const parts = remembered(this.parts, expression, () => partsOf(expression));
		const values = parts.map((part) => (part.isCode ? this.evaluate(part, index) : part.written));
		const filled = parts.filter(({ written }) => written.trim() !== '');
		for (const [at, part] of parts.entries()) {
			if (!part.isCode) continue;
			if (reading.kind === 'target') values[at] = this.asTarget(part, index, values[at], reading);
			// A stray space beside it does not make text of a missing value.
			const isAlone = parts.length === 1 || (filled.length === 1 && isBlank(values[at]));
			if (isAlone) return this.alone(part, index, values[at], reading);
			this.assertFitsInText(part, index, values[at]);
		}
		if (reading.isJson) assertQuotesStayText(parts, values);

		// n8n has its own ways with dates, backslashes and this word.
		const isForN8n = ({ written, isCode }: Part, at: number) =>
			isCode
				? typeof values[at] === 'object'
				: written.includes('\\') || written.includes('constructor');
		return parts.some(isForN8n) ? this.evaluateInN8n(expression, index) : values.join('');
	}

	private evaluate({ written, lookup }: Part, index: number): unknown {
		const json = this.items[index];
		const found = json && plainLookup(lookup, json);
		if (found !== undefined) return found;
		const results = remembered(this.results, written, () => new Map<number, unknown>());
		return remembered(results, index, () => this.evaluateInN8n(written, index));
	}

	private asTarget(part: Part, index: number, value: unknown, { isOptional }: Reading): unknown {
		assertNoFormulaError(value);
		if (value === undefined || value === null) throw this.noValue(part, index);
		if (!isBlank(value)) return isNone(value) ? '' : value;
		throw new Problem(
			`is blank for this item, in ${shown(part)}`,
			`Fill in the cell that it reads${isOptional ? `. Where empty is meant, give the word ${NONE}` : ''}`,
		);
	}

	private alone(part: Part, index: number, value: unknown, reading: Reading): unknown {
		if (value === undefined && !reading.isOptional) throw this.noValue(part, index);
		if (reading.kind === 'input') {
			const isMisspelt = value === undefined && this.hintAtName(part, index, otherSpelling);
			if (isMisspelt) throw this.noValue(part, index);
			return value;
		}
		assertNoFormulaError(value);
		if (value === undefined && !this.someItemHas(part)) {
			throw this.noValue(part, index, ' for any item');
		}
		// An object that the expression builds holds settings of its own.
		const settings = part.lookup ? [] : Object.entries(objectOf(value));
		const [key] =
			settings.find(([name, held]) => held === undefined && !this.someItemHas(part, name)) ?? [];
		if (key !== undefined) throw this.noValue(part, index, ` for ${quote(key)}`);
		return value;
	}

	private someItemHas(part: Part, key?: string): boolean {
		return remembered(this.isEverDefined, `${key}/${part.written}`, () =>
			this.items.some((_json, index) => {
				const value = this.evaluate(part, index);
				return (key === undefined ? value : objectOf(value)[key]) !== undefined;
			}),
		);
	}

	/** n8n would leave a gap there, or write "[object Object]". */
	private assertFitsInText(part: Part, index: number, value: unknown): void {
		if (value === undefined || value === null || Number.isNaN(value)) {
			throw this.noValue(part, index);
		}
		if ([value].flat(Infinity).some((each) => isObject(each) && !isDate(each))) throw flattened();
	}

	private noValue(part: Part, index: number, forWhat = ''): Problem {
		// The editor makes an expression of any text with braces that is pasted into an empty field.
		const hint = part.written.includes('$')
			? 'Check the spelling and letter case of the field that it names, and that the item has a value there'
			: 'If the braces belong to the text, switch the field from Expression to Fixed';
		return new Problem(
			`has an expression that gives no value${forWhat}: ${shown(part)}`,
			this.hintAtName(part, index, nearlyNamed) ?? hint,
		);
	}

	/** Says so if a lookup names a field that the item lacks, while it has a similar one. */
	private hintAtName(
		{ lookup }: Part,
		index: number,
		findSimilar: (name: string, names: string[]) => string | undefined,
	): string | undefined {
		if (!lookup) return undefined;
		const [item] = partsOf(`{{ ${lookup.item} }}`);
		let parent = objectOf(this.evaluate(item, index));
		for (const key of lookup.keys) {
			const similar = !(key in parent) && findSimilar(key, Object.keys(parent));
			if (similar) return `The item has no field ${quote(key)}, but it has ${quote(similar)}`;
			parent = objectOf(parent[key]);
		}
		return undefined;
	}
}

const partsOf = (expression: string): Part[] =>
	ExpressionParser.splitExpression(expression)
		.filter(({ type, text }) => type === 'code' || text !== '')
		.map((part) => {
			const written = ExpressionParser.joinExpression([part]);
			const isCode = part.type === 'code';
			return { written, isCode, lookup: isCode ? asLookup(written) : undefined };
		});

/** The fields that were dragged into these parameters. */
export function lookupsIn(stored: unknown): Lookup[] {
	if (typeof stored !== 'string') return Object.values(stored ?? {}).flatMap(lookupsIn);
	return stored.startsWith('=') ? partsOf(stored).flatMap(({ lookup }) => lookup ?? []) : [];
}

const shown = ({ written }: Part): string => written.slice(0, 100);

/** In JSON, a quote in an item's text would end the string that it stands in, and could add fields. */
function assertQuotesStayText(parts: Part[], values: unknown[]): void {
	if (!looksNested(values.join(''))) return;
	let quotes = 0;
	for (const [at, part] of parts.entries()) {
		const count = withoutEscapedQuotes(String(values[at])).split('"').length - 1;
		if (!part.isCode) quotes += count;
		if (!part.isCode || quotes % 2 === 0 || count === 0) continue;
		throw new Problem(
			`is not valid JSON, as ${shown(part)} gives text with a quote in it`,
			'Write each value that comes from an item as {{ JSON.stringify($json.note) }}, with no quotes around it',
		);
	}
}
