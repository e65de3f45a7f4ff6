import type { FieldType, JsonObject, ResourceMapperField } from 'n8n-workflow';

import { inputsOf, type Input, type Shape } from '../schema/shape';

const LONGEST_DESCRIPTION = 120;

const FIELD_TYPES = new Map<string, FieldType>([
	['string', 'string'],
	['number', 'number'],
	['integer', 'number'],
	['boolean', 'boolean'],
	['object', 'object'],
	['array', 'array'],
]);

/** The form for a tool's input. Optional fields start out hidden, so that they are sent only when set. */
export const mapperFields = (schema: JsonObject): ResourceMapperField[] =>
	inputsOf(schema).map((input) => ({
		id: input.name,
		displayName: label(input),
		required: input.isRequired,
		removed: !input.isRequired,
		display: true,
		defaultMatch: false,
		canBeUsedToMatch: false,
		defaultValue: defaultOf(input.shape),
		...control(input.shape),
	}));

function control(shape: Shape): Pick<ResourceMapperField, 'type' | 'options'> {
	const choices = shape.choices?.filter((choice) => choice !== null) ?? [];
	if (choices.length > 0 && choices.every((choice) => typeof choice !== 'object')) {
		return { type: 'options', options: choices.map((value) => ({ name: String(value), value })) };
	}
	// The editor would hold any one type against a union's others. Text can spell them all.
	return { type: onlyType(shape) ?? 'string' };
}

function onlyType({ types = [] }: Shape): FieldType | undefined {
	const kinds = new Set(
		types.filter((type) => type !== 'null').map((type) => FIELD_TYPES.get(type)),
	);
	return kinds.size === 1 ? [...kinds][0] : undefined;
}

/** A mapper field has no place for help, so its label carries it. */
function label({ name, shape }: Input): string {
	const isMixed = !onlyType(shape) && !shape.choices;
	const types = isMixed ? ` (${shape.types?.join(' or ') ?? 'text or JSON'})` : '';
	const help = shape.description?.replace(/\s+/g, ' ').trim() ?? '';
	const short = help.length > LONGEST_DESCRIPTION ? `${help.slice(0, LONGEST_DESCRIPTION)}…` : help;
	return `${name}${types}${short && ` – ${short}`}`;
}

function defaultOf({ default: value }: Shape): ResourceMapperField['defaultValue'] {
	// The editor would run text that starts with "=" as an expression.
	if (typeof value === 'string' && value.startsWith('=')) return undefined;
	return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}
