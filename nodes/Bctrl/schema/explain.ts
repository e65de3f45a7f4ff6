import type { JsonValue } from 'n8n-workflow';

import { nearestFirst } from '../parse/nearest';
import { empty, isBlank, quote } from '../parse/scalars';
import { labelled, Problem } from '../problem';
import { allows, schemaTypeOf } from './normalForm';
import { listReadingsOf, readingsOf } from './readings';
import { shapeOf, type Choice } from './shape';
import type { Mismatch } from './validator';

const CHOICES_SHOWN = 8;

const TYPE_NAMES: Record<string, string> = {
	string: 'text',
	number: 'a number',
	integer: 'a whole number',
	boolean: 'true or false',
	object: 'a JSON object',
	array: 'a list',
	null: 'null',
};

/** Throws a problem that names the part at fault, the cause and the fix. */
export function refuse(mismatch: Mismatch): never {
	const [step, ...path] = mismatch.path;
	if (step === undefined) throw problemWith(mismatch);
	const label = typeof step === 'number' ? `Entry ${step + 1}` : step;
	return labelled(label, () => refuse({ ...mismatch, path }));
}

function problemWith({ value, rule, schema }: Mismatch): Problem {
	if (value === undefined || isBlank(value)) return empty();
	if (rule) return new Problem(`${rule}, but is ${quote(value)}`, 'Change it to fit the schema');
	const shape = shapeOf(schema);
	const { types, choices } = shape;
	if (types?.length === 0) return new Problem('has no place in the schema', 'Leave it out');
	if (choices) return new Problem(`cannot be ${quote(value)}`, offer(choices, value));
	if (!types || allows(types, schemaTypeOf(value))) {
		return new Problem(`cannot be ${quote(value)}`, 'The schema rules this value out');
	}
	// A faulty reading, such as broken JSON, tells the cause best.
	const others = { ...shape, types: types.filter((type) => type !== 'boolean') };
	const lists = types.includes('array') ? listReadingsOf(value, shapeOf(shape.items)) : [];
	for (const reading of [...readingsOf(value, others), ...lists]) reading();
	const expected = types.map((type) => TYPE_NAMES[type]).join(' or ');
	return new Problem(`cannot be ${quote(value)}`, `Enter ${expected}`);
}

/** Lists a few choices, nearest first. */
function offer(choices: Choice[], given: JsonValue): string {
	const shown = nearestFirst(quote(given), choices, ({ value, title }) => quote(title ?? value))
		.slice(0, CHOICES_SHOWN)
		.map(({ value, title }) => (title ? `${quote(value)} (${title.slice(0, 60)})` : quote(value)));
	const more = choices.length - shown.length;
	return `Use one of: ${shown.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}
