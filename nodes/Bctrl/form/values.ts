import type { IExecuteFunctions, IHookFunctions, INodeProperties } from 'n8n-workflow';

import { isObject } from '../json';
import { labelled } from '../problem';
import { plainLookup } from './plainLookup';
import { isBlank, type Parser } from '../parse/scalars';

type Field = Pick<INodeProperties, 'name' | 'displayName'> & Partial<INodeProperties>;

/** Named values, read through parsers: a node's parameters for one item, a collection, or a pasted object. */
export class Values {
	/**
	 * @param evaluate Resolves the expressions at a parameter path. Without it, all is literal.
	 * @param constants Shared between items, so that a field without expressions is parsed once.
	 */
	constructor(
		private readonly stored: Record<string, unknown>,
		private readonly evaluate?: (path: string, stored: unknown) => unknown,
		private readonly constants = new Map<string, unknown>(),
		private readonly prefix = '',
	) {}

	read<T>(field: Field, parse: Parser<T>): T {
		const whole = this.stored[field.name];
		const isLocator = field.type === 'resourceLocator' && isObject(whole);
		const stored = isLocator ? whole.value : whole;
		const path = `${this.prefix}${field.name}${isLocator ? '.value' : ''}`;
		if (this.constants.has(path)) return this.constants.get(path) as T;

		const isDynamic = this.isDynamic(field);
		const result = labelled(field.displayName, () =>
			parse(isDynamic ? this.evaluate?.(path, stored) : stored),
		);
		if (!isDynamic) this.constants.set(path, result);
		return result;
	}

	/** Undefined when the field is absent or blank. */
	optional<T>(field: Field, parse: Parser<T>): T | undefined {
		return this.read(field, (value) => (isBlank(value) ? undefined : parse(value)));
	}

	/** The values inside a collection. */
	group(field: Field): Values {
		const stored = (this.stored[field.name] ?? {}) as Record<string, unknown>;
		return new Values(stored, this.evaluate, this.constants, `${this.prefix}${field.name}.`);
	}

	/** Which of a locator's modes is chosen. */
	mode(field: Field): unknown {
		const stored = this.stored[field.name];
		return isObject(stored) ? stored.mode : undefined;
	}

	isDynamic(field: Field): boolean {
		return this.evaluate !== undefined && hasExpression(this.stored[field.name]);
	}
}

/** The node's parameters for each item. */
export function itemValues(context: IExecuteFunctions): (index: number) => Values {
	const { parameters } = context.getNode();
	const constants = new Map<string, unknown>();
	// Under an older agent, $json is the agent's item and not this node's input.
	const items = context.isToolExecution() ? [] : context.getInputData();
	return (index) => {
		const evaluate = (path: string, stored: unknown): unknown =>
			(items[index] && plainLookup(stored, items[index].json)) ??
			// n8n's validation would convert a mapper's values by the schema that was saved with them.
			context.getNodeParameter(path, index, undefined, { skipValidation: true });
		return new Values(parameters, evaluate, constants);
	};
}

export const triggerValues = (context: IHookFunctions): Values =>
	new Values(context.getNode().parameters, (path) => context.getNodeParameter(path));

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}
