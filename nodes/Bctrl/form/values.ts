import type { ILoadOptionsFunctions, INode, INodeProperties } from 'n8n-workflow';

import { isObject, objectOf } from '../json';
import { isNone } from '../parse/cellText';
import { isBlank, type Parser } from '../parse/scalars';
import { labelled } from '../problem';
import { evaluateInTrigger, type RunContext, type TriggerContext } from '../run/internals';
import { Expressions, type Kind, type Reading } from './expression';

export const collection = (
	displayName: string,
	name: string,
	entry: string,
	options?: INodeProperties[],
): INodeProperties => ({
	displayName,
	name,
	type: 'collection',
	placeholder: `Add ${entry}`,
	default: {},
	options,
});

export const optionsField = collection('Options', 'options', 'Option');

/** A parameter that can be read. Its kind decides what an expression in it may give. */
export interface Field<Of extends Kind = Kind> extends INodeProperties {
	kind: Of;
}

type Named = Pick<INodeProperties, 'name'> & Partial<INodeProperties>;
type Readable = Named & Pick<Field, 'displayName' | 'kind'>;

/** Gives an expression's value for one item. */
type Resolve = (expression: string, reading: Reading) => unknown;

/** A field without expressions is parsed once for all items. */
type Parsed = Map<Readable, { stored: unknown; parse: Parser<unknown>; result: unknown }>;

/** Named values, read through parsers: a node's parameters for one item, a collection, or a pasted object. */
export class Values {
	/** @param resolve Without it, every value is literal. */
	constructor(
		private readonly stored: Record<string, unknown>,
		private readonly resolve?: Resolve,
		private readonly parsed: Parsed = new Map(),
	) {}

	read<T>(field: Readable, parse: Parser<T>): T {
		const stored = this.written(field);
		return labelled(field.displayName, () => {
			if (this.isDynamic(field)) return parse(this.resolved(field, stored, false));
			const earlier = this.parsed.get(field);
			if (earlier?.parse === parse && earlier.stored === stored) return earlier.result as T;
			const result = parse(stored);
			this.parsed.set(field, { stored, parse, result });
			return result;
		});
	}

	/** Undefined when the field is absent or blank. */
	optional<T>(field: Readable, parse: Parser<T>): T | undefined {
		const stored = this.written(field);
		if (!this.isDynamic(field)) {
			const isEmpty = isBlank(stored) || (field.kind === 'target' && isNone(stored));
			return isEmpty ? undefined : this.read(field, parse);
		}
		return labelled(field.displayName, () => {
			const value = this.resolved(field, stored, true);
			return isBlank(value) ? undefined : parse(value);
		});
	}

	/** Other values, whose expressions are resolved as these are. */
	forSameItem(stored: Record<string, unknown>): Values {
		return new Values(stored, this.resolve, this.parsed);
	}

	/** The values inside a collection. */
	group({ name }: Named): Values {
		return this.forSameItem(objectOf(this.stored[name]));
	}

	get options(): Values {
		return this.group(optionsField);
	}

	/** Which of a locator's modes is chosen. */
	mode({ name }: Named): unknown {
		const stored = this.stored[name];
		return isObject(stored) ? stored.mode : undefined;
	}

	/** What is saved in a field, with any expression unresolved. Of a locator, only the value. */
	written({ name, type }: Named): unknown {
		const stored = this.stored[name];
		return type === 'resourceLocator' && isObject(stored) ? stored.value : stored;
	}

	isDynamic(field: Named): boolean {
		return this.resolve !== undefined && hasExpression(this.written(field));
	}

	/** A field may hold many optional ones, as Call's form and a Field List do. Each is resolved by itself. */
	private resolved(field: Readable, stored: unknown, isOptional: boolean): unknown {
		if (!hasExpression(stored)) return stored;
		if (typeof stored === 'string') {
			// Call's form may hold JSON in any of its fields.
			const isJson = field.type === 'json' || field.kind === 'input';
			return this.resolve?.(stored.slice(1), { kind: field.kind, isOptional, isJson });
		}
		if (Array.isArray(stored)) return stored.map((entry) => this.resolved(field, entry, true));
		const fields = Object.entries(stored as object).map(([name, held]) => {
			const resolve = () => this.resolved(field, held, true);
			return [name, typeof held === 'string' ? labelled(name, resolve) : resolve()];
		});
		return Object.fromEntries(fields);
	}
}

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}

/** The node's parameters for each item. */
export function itemValues(context: RunContext): (index: number) => Values {
	const { parameters } = context.getNode();
	// Under an older agent, $json is the agent's item and not this node's input.
	const items = context.isToolExecution() ? [] : context.getInputData().map(({ json }) => json);
	const expressions = new Expressions(
		(expression, index) => context.evaluateExpression(expression, index),
		items.length > 0 ? items : [undefined],
	);
	const parsed = new Map();
	return (index) =>
		new Values(parameters, (text, reading) => expressions.valueOf(text, index, reading), parsed);
}

export function triggerValues(context: TriggerContext): Values {
	const evaluate = (text: string) => evaluateInTrigger(context, text);
	const expressions = new Expressions(evaluate, [undefined]);
	const { parameters } = context.getNode();
	return new Values(parameters, (text, reading) => expressions.valueOf(text, 0, reading));
}

/** Whether this is the variant of the node that an AI agent uses, which n8n names by adding "Tool". */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
