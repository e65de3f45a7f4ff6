import type { INodeProperties } from 'n8n-workflow';

import { isObject } from '../json';
import { isBlank, type Parser } from '../parse/scalars';
import { labelled } from '../problem';
import { optionsField } from './options';

type Field = Pick<INodeProperties, 'name' | 'displayName'> & Partial<INodeProperties>;

/**
 * An expression that gives undefined or null is refused, and empty text means "not set". A role changes that.
 * - `choice`: it says what is acted on, so it may be empty only if it is for all items.
 * - `setting`: some items may lack it, but not all.
 * - `input`: any item may lack it.
 */
export type Role = 'choice' | 'setting' | 'input';

/** Gives an expression's value for one item. */
export type Resolve = (expression: string, role?: Role) => unknown;

/** A field without expressions is parsed once for all items. */
type Parsed = Map<Field, { stored: unknown; parse: Parser<unknown>; result: unknown }>;

/** What a misspelled field name gives, alone or with a stray space. Empty text is a value. */
export const isNoValue = (value: unknown): boolean => value !== '' && isBlank(value);

/** Named values, read through parsers: a node's parameters for one item, a collection, or a pasted object. */
export class Values {
	/** @param resolve Without it, every value is literal. */
	constructor(
		private readonly stored: Record<string, unknown>,
		private readonly resolve?: Resolve,
		private readonly parsed: Parsed = new Map(),
	) {}

	read<T>(field: Field, parse: Parser<T>, role?: Role): T {
		const stored = this.written(field);
		return labelled(field.displayName, () => {
			if (this.isDynamic(field)) return parse(this.resolveEach(stored, role));
			const earlier = this.parsed.get(field);
			if (earlier?.parse === parse && earlier.stored === stored) return earlier.result as T;
			const result = parse(stored);
			this.parsed.set(field, { stored, parse, result });
			return result;
		});
	}

	/** Undefined when the field is absent or blank. */
	optional<T>(field: Field, parse: Parser<T>, role?: Role): T | undefined {
		if (this.isDynamic(field)) {
			return this.read(field, (value) => (isBlank(value) ? undefined : parse(value)), role);
		}
		return isBlank(this.written(field)) ? undefined : this.read(field, parse);
	}

	/** The values inside a collection. */
	group(field: Field): Values {
		const stored = (this.stored[field.name] ?? {}) as Record<string, unknown>;
		return new Values(stored, this.resolve, this.parsed);
	}

	get options(): Values {
		return this.group(optionsField);
	}

	/** Which of a locator's modes is chosen. */
	mode(field: Field): unknown {
		const stored = this.stored[field.name];
		return isObject(stored) ? stored.mode : undefined;
	}

	/** What is saved in a field, with any expression unresolved. Of a locator, only the value. */
	written({ name, type }: Field): unknown {
		const stored = this.stored[name];
		return type === 'resourceLocator' && isObject(stored) ? stored.value : stored;
	}

	isDynamic(field: Field): boolean {
		return this.resolve !== undefined && hasExpression(this.written(field));
	}

	/** A field may hold many, as Call's form and a Field List do. Each is resolved by itself. */
	private resolveEach(stored: unknown, role?: Role): unknown {
		if (!hasExpression(stored)) return stored;
		if (typeof stored === 'string') return this.resolve?.(stored.slice(1), role);
		if (Array.isArray(stored)) return stored.map((entry) => this.resolveEach(entry, role));
		const fields = Object.entries(stored as object).map(([name, held]) => {
			const resolve = (): unknown => this.resolveEach(held, role);
			return [name, typeof held === 'string' ? labelled(name, resolve) : resolve()];
		});
		return Object.fromEntries(fields);
	}
}

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}
