import { extractFromAICalls, type JsonObject } from 'n8n-workflow';

import { unlessThrown } from '../problem';
import { fieldsOf } from '../schema/inputs';
import { inlined, inWords } from '../schema/modelSchema';
import { ANYTHING, normalised } from '../schema/normalForm';

/**
 * n8n tells a model nothing of a starred field but its label. But it offers an argument for each
 * `$fromAI` in any text of the node, so this makes an optional one that describes the others.
 * @param written The form's values, with their expressions.
 */
export function argumentGuide(schema: JsonObject, written: JsonObject): string | undefined {
	const fields = fieldsOf(inlined(normalised(schema)) ?? {});
	const lines = Object.entries(written).flatMap(([name, value]) => {
		// An expression may be half typed.
		const [argument, other] = unlessThrown(() => extractFromAICalls(String(value))) ?? [];
		if (!argument || other) return [];
		const part = inlined(fields.get(name) ?? ANYTHING) ?? {};
		const words = inWords(part, part.type === argument.type ? ['type'] : []);
		if (argument.key !== name) return `${argument.key}, for ${name}: ${words}`.trim();
		return words ? `${name}: ${words}` : [];
	});
	if (lines.length === 0) return undefined;
	const text = ['Leave this out. It tells what the other arguments take:', ...lines].join('\n');
	const escaped = text.replace(/["\\]/g, '\\$&').replace(/\$(?=fromAI)/gi, '');
	return `$fromAI("about_arguments", "${escaped}", "string", "")`;
}
