import type { INodeProperties } from 'n8n-workflow';

import { isObject } from '../json';
import { isBlank, type Parser } from '../parse/scalars';
import { labelled, Problem } from '../problem';

type Field = Pick<INodeProperties, 'name' | 'displayName'> & Partial<INodeProperties>;

/** Where a value is among the node's parameters, and what is saved there. */
export interface Parameter {
	path: string;
	stored: unknown;
}

/** Resolves expressions, for one item. */
export interface Expressions {
	valueOf(parameter: Parameter): unknown;
	hasGap?(parameter: Parameter, value: unknown): boolean;
	isMissingForAllItems?(parameter: Parameter): boolean;
}

/** A field without expressions is parsed once for all items. */
type Parsed = Map<string, { parse: Parser<unknown>; result: unknown }>;

/** What a misspelled field name gives, alone or with a stray space. Empty text is a value. */
export const isNoValue = (value: unknown): boolean => value !== '' && isBlank(value);

/** Any other field, such as a name or a URL, means something else when a part of it is missing. */
const isFreeText = ({ type, typeOptions }: Field): boolean =>
	type === 'json' || typeOptions?.rows !== undefined;

const noValue = (forWhat: string): Problem =>
	new Problem(
		`has an expression that gives no value${forWhat}`,
		'Check the spelling and letter case of the field that it names. To mean "not set", give empty text',
	);

/** Named values, read through parsers: a node's parameters for one item, a collection, or a pasted object. */
export class Values {
	/** @param expressions Without it, every value is literal. */
	constructor(
		private readonly stored: Record<string, unknown>,
		private readonly expressions?: Expressions,
		private readonly parsed: Parsed = new Map(),
		private readonly prefix = '',
	) {}

	read<T>(field: Field, parse: Parser<T>): T {
		return labelled(field.displayName, () => {
			const parameter = this.parameter(field);
			if (!this.isDynamic(field)) return this.parseOnce(parameter, parse);
			const value = this.expressions?.valueOf(parameter);
			const isIncomplete = !isFreeText(field) && !isBlank(value) && this.hasGap(field, value);
			if (isIncomplete) throw noValue(' for one of its parts');
			return parse(value);
		});
	}

	/** Undefined when the field is absent or blank. */
	optional<T>(field: Field, parse: Parser<T>): T | undefined {
		if (this.isDynamic(field)) return this.read(field, unlessBlank(parse));
		return isBlank(this.parameter(field).stored) ? undefined : this.read(field, parse);
	}

	/** For an optional field that narrows the work, such as Space or a filter: a slip must not widen it. */
	narrowing<T>(field: Field, parse: Parser<T>): T | undefined {
		if (!this.isDynamic(field)) return this.optional(field, parse);
		return this.read(field, (value) => {
			if (isNoValue(value) || (value === '' && this.hasGap(field, value))) throw noValue('');
			return unlessBlank(parse)(value);
		});
	}

	/** For an optional field that must not go missing by a slip. Some items may lack it, but not all. */
	expected<T>(field: Field, parse: Parser<T>): T | undefined {
		if (!this.isDynamic(field)) return this.optional(field, parse);
		return this.read(field, (value) => {
			const isSlip =
				isNoValue(value) &&
				(this.expressions?.isMissingForAllItems?.(this.parameter(field)) ?? true);
			if (isSlip) throw noValue(' for any item');
			return unlessBlank(parse)(value);
		});
	}

	/** The values inside a collection. */
	group(field: Field): Values {
		const stored = (this.stored[field.name] ?? {}) as Record<string, unknown>;
		return new Values(stored, this.expressions, this.parsed, `${this.prefix}${field.name}.`);
	}

	/** Which of a locator's modes is chosen. */
	mode(field: Field): unknown {
		const stored = this.stored[field.name];
		return isObject(stored) ? stored.mode : undefined;
	}

	/** What is saved in a field, with any expression unresolved. */
	written(field: Field): unknown {
		return this.parameter(field).stored;
	}

	isDynamic(field: Field): boolean {
		return this.expressions !== undefined && hasExpression(this.parameter(field).stored);
	}

	private hasGap(field: Field, value: unknown): boolean {
		return this.expressions?.hasGap?.(this.parameter(field), value) ?? false;
	}

	/** Of a locator, only the value counts: the name that is saved beside it may start with "=" too. */
	private parameter({ name, type }: Field): Parameter {
		const stored = this.stored[name];
		return type === 'resourceLocator' && isObject(stored)
			? { path: `${this.prefix}${name}.value`, stored: stored.value }
			: { path: `${this.prefix}${name}`, stored };
	}

	private parseOnce<T>({ path, stored }: Parameter, parse: Parser<T>): T {
		const earlier = this.parsed.get(path);
		if (earlier?.parse === parse) return earlier.result as T;
		const result = parse(stored);
		this.parsed.set(path, { parse, result });
		return result;
	}
}

const unlessBlank =
	<T>(parse: Parser<T>): Parser<T | undefined> =>
	(value) =>
		isBlank(value) ? undefined : parse(value);

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}
