import Ajv from 'ajv/dist/2020';

import type { Json } from '../../harness/stand-in/state';

/** What must hold for each part of a schema, by the words in which it is reported. */
type Rules = Record<string, (part: Json) => boolean>;

const ajv = new Ajv();
const isJsonSchema = (schema: Json) =>
	ajv.validateSchema({ ...schema, $schema: undefined }) === true;
const namesIn = (part: Json) => Object.keys(part.properties ?? {});
const listsHaveItems = (part: Json) => part.type !== 'array' || 'items' in part;

/** The fields of `Schema` in Google's SDK. */
const GEMINI_KEYWORD =
	/^(anyOf|default|description|enum|example|format|items|(max|min)(Items|Length|Properties|imum)|nullable|pattern|properties|propertyOrdering|required|title|type)$/;

const GEMINI: Rules = {
	'has only known keywords': (part) => Object.keys(part).every((key) => GEMINI_KEYWORD.test(key)),
	'has one type': ({ type }) => /^(string|number|integer|boolean|array|object)$/.test(type),
	'has only choices of text, none empty': (part) =>
		!part.enum ||
		(part.type === 'string' && part.enum.every((each) => each && typeof each === 'string')),
	'has a known format': ({ format }) => !format || ['enum', 'date-time'].includes(format),
	'has fields just if it is an object': (part) =>
		(part.type === 'object') === namesIn(part).length > 0,
	'has plain names': (part) => namesIn(part).every((name) => /^[A-Za-z_]\w{0,63}$/.test(name)),
	'requires only its fields': (part) =>
		(part.required ?? []).every((name) => namesIn(part).includes(name)),
	'has items if it is a list': listsHaveItems,
};

const OPENAI: Rules = {
	'is JSON Schema': isJsonSchema,
	'has items if it is a list': listsHaveItems,
	'has no Unicode class or lookaround': ({ pattern = '' }) => !/\\p\{|\(\?<?[=!]/i.test(pattern),
};

const ANTHROPIC: Rules = {
	'is JSON Schema of 2020': isJsonSchema,
	'has plain names': (part) => namesIn(part).every((name) => /^[\w.-]{1,64}$/.test(name)),
};

const RULES = { OpenAI: OPENAI, 'OpenAI Responses': OPENAI, Anthropic: ANTHROPIC, Gemini: GEMINI };

const partsOf = (part: Json): Json[] => [
	part,
	...[Object.values(part.properties ?? {}), part.items ?? [], part.anyOf ?? [], part.allOf ?? []]
		.flat()
		.flatMap(partsOf),
];

/** A tool as any of the providers' APIs is sent it. */
export function declarationOf(tool: Json): { name: string; schema: Json } {
	const { name, parameters, input_schema } = tool.function ?? tool;
	return { name, schema: parameters ?? input_schema };
}

/** The rules that a provider's SDK states, or that its API is reported to enforce, which a tool breaks. */
export function brokenRules(provider: string, tool: Json): string[] {
	const { name, schema } = declarationOf(tool);
	const whole = {
		'has a plain name': /^[A-Za-z_][\w-]{0,63}$/.test(name),
		'takes an object': schema.type === 'object' && !(schema.anyOf ?? schema.allOf ?? schema.oneOf),
		// Strict mode has narrower rules.
		'is not strict': (tool.function ?? tool).strict !== true,
	};
	const ofParts = Object.entries(RULES[provider] as Rules).map(
		([rule, holds]) => [rule, partsOf(schema).every(holds)] as const,
	);
	return [...Object.entries(whole), ...ofParts].flatMap(([rule, holds]) =>
		holds ? [] : `${name}: ${rule}`,
	);
}
