import type { JsonObject, JsonValue } from 'n8n-workflow';

import { quote } from '../parse/scalars';
import { unlessThrown } from '../problem';
import { enumOf, typesOf } from '../schema/keywords';

const MAX_CHOICES = 500;
const BOUNDS = /^((exclusiveM|m)(in|ax)(imum|Length|Items)|multipleOf)$/;

/** The keywords that hold no other schema, where they are well-formed. */
export function ownKeywords(part: JsonObject): JsonObject {
	const { format, pattern } = part;
	const types = [...new Set(typesOf(part) ?? impliedTypes(part))];
	const description = [part.description, part.title].find((each) => typeof each === 'string');
	const bounds = Object.entries(part).filter(
		([key, value]) => BOUNDS.test(key) && typeof value === 'number',
	);
	const own: JsonObject = {
		...(types.length > 0 && { type: types.length === 1 ? types[0] : types }),
		...(description && { description }),
		...(part.nullable === true && { nullable: true }),
		...('default' in part && { default: part.default }),
		...(typeof format === 'string' && { format }),
		...(isPattern(pattern) && { pattern }),
		...Object.fromEntries(bounds),
	};
	const choices = 'const' in part ? [part.const] : enumOf(part);
	if (!choices?.length) return own;
	if (choices.length <= MAX_CHOICES) return { ...own, enum: choices };
	const some = choices.slice(0, 10).map(quote).join(', ');
	return noted(own, `One of ${choices.length} values, such as ${some}.`);
}

function impliedTypes(part: JsonObject): string[] | undefined {
	if ('properties' in part || 'additionalProperties' in part) return ['object'];
	return 'items' in part || 'prefixItems' in part ? ['array'] : undefined;
}

const isPattern = (value: JsonValue | undefined): value is string =>
	typeof value === 'string' && unlessThrown(() => new RegExp(value)) !== undefined;

export const noted = (schema: JsonObject, note: string): JsonObject => ({
	...schema,
	description: [schema.description, note].filter(Boolean).join(' '),
});
