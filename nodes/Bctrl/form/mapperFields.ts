import {
	extractFromAICalls,
	isExpression,
	type INodePropertyOptions,
	type JsonObject,
	type JsonValue,
	type ResourceMapperField,
} from 'n8n-workflow';

import { sameJson } from '../json';
import { unlessThrown } from '../problem';
import { inlined, inWords } from '../schema/modelSchema';
import {
	descriptionOf,
	fieldsOf,
	shapeOf,
	usualEntry,
	type Choice,
	type Shape,
} from '../schema/shape';

type Control = Pick<ResourceMapperField, 'type' | 'options'> & { format?: string };

const LONGEST_DESCRIPTION = 120;
const LONGEST_ARGUMENT = 63;
/** A dropdown's choices are saved in the workflow. */
const MOST_CHOICES = 1000;

const BOOLEANS = [
	{ value: true, title: 'True' },
	{ value: false, title: 'False' },
];

/** The form for a tool's input. Optional fields start out hidden, so that they are sent only when set. */
export const mapperFields = (schema: JsonObject): ResourceMapperField[] =>
	[...fieldsOf(schema)].map(([name, shape]) => {
		const { format, ...control } = controlFor(shape);
		// One that takes null need not be filled in.
		const required = shapeOf(schema).required.has(name) && !shape.types?.includes('null');
		return {
			id: name,
			displayName: label(name, shape, format),
			required,
			removed: !required,
			display: true,
			defaultMatch: false,
			canBeUsedToMatch: false,
			defaultValue: defaultOf(shape.keywords.default, control),
			...control,
		};
	});

/**
 * The form under an AI agent. A dropdown has no star, and the star of a JSON field makes an argument
 * without a type, which Gemini refuses. So all but numbers and yes-or-no fields are text.
 */
export function forModel(fields: ResourceMapperField[]): ResourceMapperField[] {
	const taken = new Set<string>();
	return fields.map(({ options = [], ...field }, at) => {
		const isSwitch = sameJson(
			options.map(({ value }) => value),
			[true, false],
		);
		const withChoices = `${field.id} (${options.map(({ value }) => value).join(', ')})`;
		const name =
			options.length > 0 && !isSwitch && withChoices.length <= LONGEST_ARGUMENT
				? withChoices
				: field.id;
		const displayName = taken.has(argumentFor(name)) ? `#${at + 1} ${name}` : name;
		taken.add(argumentFor(displayName));
		const type = isSwitch ? 'boolean' : field.type === 'number' ? 'number' : 'string';
		return { ...field, displayName, type };
	});
}

/** How the star names the model's argument. Fields with one such name would get one value. */
const argumentFor = (displayName: string): string =>
	displayName.replace(/[^\w-]/g, '_').slice(0, LONGEST_ARGUMENT);

/** The editor holds a field's type against its value, so whatever may be written in several ways is text. */
function controlFor(shape: Shape): Control {
	const kinds = kindsOf(shape);
	// A switch has no way to look unset.
	const options = optionsFor(shape.choices ?? (kinds === 'boolean' ? BOOLEANS : []));
	if (options) return { type: 'options', options };
	if (kinds === 'number' || kinds === 'string') return { type: kinds };
	if (kinds === 'object') return { type: 'object', format: 'JSON' };
	if (kinds !== 'array')
		return { type: 'string', format: kinds?.replace('string', 'text') ?? 'text or JSON' };
	const entries = kindsOf(usualEntry(shape)) ?? '';
	if (/object|array/.test(entries)) return { type: 'array', format: 'JSON list' };
	return { type: 'string', format: entries === 'number' ? 'list: 1, 2' : 'list: a, b' };
}

/** The types that a user can enter, as in "string or number". */
function kindsOf({ types }: Shape): string | undefined {
	const kinds = types
		?.filter((type) => type !== 'null')
		.map((type) => type.replace('integer', 'number'));
	return [...new Set(kinds)].join(' or ') || undefined;
}

/** The editor would run a choice that starts with "=". */
function optionsFor(choices: Choice[]): INodePropertyOptions[] | undefined {
	const offered = choices.filter(({ value }) => value !== null);
	const options = offered.flatMap(({ value, title }) =>
		typeof value === 'object' || isExpression(value) ? [] : { name: title ?? String(value), value },
	);
	const isWhole = options.length === offered.length && options.length <= MOST_CHOICES;
	return isWhole && options.length > 0 ? options : undefined;
}

/** A mapper field has no place for help, so its label carries it, with what matters most first. */
function label(name: string, shape: Shape, format?: string): string {
	const help = descriptionOf(shape)?.replace(/\s+/g, ' ').trim() ?? '';
	const short = help.length > LONGEST_DESCRIPTION ? `${help.slice(0, LONGEST_DESCRIPTION)}…` : help;
	return `${name}${format ? ` (${format})` : ''}${short && ` – ${short}`}`;
}

function defaultOf(value: JsonValue, { options }: Control): ResourceMapperField['defaultValue'] {
	if (isExpression(value) || options?.every((option) => option.value !== value)) return undefined;
	return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}

/**
 * n8n tells a model nothing of a starred field but its label. But it offers an argument for each
 * `$fromAI` in any text of the node, so this makes an optional one that describes the others.
 * @param written The form's values, with their expressions.
 */
export function argumentGuide(schema: JsonObject, written: JsonObject): string | undefined {
	const fields = fieldsOf(inlined(shapeOf(schema)) ?? {});
	const lines = Object.entries(written).flatMap(([name, value]) => {
		// An expression may be half typed.
		const [argument, other] = unlessThrown(() => extractFromAICalls(String(value))) ?? [];
		if (!argument || other) return [];
		const part = inlined(fields.get(name) ?? shapeOf({})) ?? {};
		const words = inWords(part, part.type === argument.type ? ['type'] : []);
		if (argument.key !== name) return `${argument.key}, for ${name}: ${words}`.trim();
		return words ? `${name}: ${words}` : [];
	});
	if (lines.length === 0) return undefined;
	const text = ['Leave this out. It tells what the other arguments take:', ...lines].join('\n');
	const escaped = text.replace(/["\\]/g, '\\$&').replace(/\$(?=fromAI)/gi, '');
	return `$fromAI("about_arguments", "${escaped}", "string", "")`;
}
