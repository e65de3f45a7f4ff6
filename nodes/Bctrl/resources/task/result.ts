import { isTooLong } from '../../keepDigits';
import { quote } from '../../parse/scalars';
import { Problem, unlessThrown } from '../../problem';
import { Budget } from '../../schema/budget';
import { Validator } from '../../schema/validator';
import { isMismatch, type Mismatch } from '../../schema/verdict';
import type { Task } from './routes';

/** BCTRL does not say that it holds an Agent to the schema. A result that is too large to check passes. */
export function assertAsDescribed({ id, output, outputSchema }: Task): void {
	const schema = outputSchema ?? {};
	const validator = new Validator(schema, new Budget(), isLeftUnchecked);
	const verdict = unlessThrown(() => validator.check(schema, output));
	if (!verdict || !isMismatch(verdict)) return;
	throw new Problem(
		`The task succeeded, but its result is not as described: ${describe(verdict)}`,
		'Task > Get, without waiting, gives all of it. A retry does not start the task again',
		{ taskId: id },
	);
}

/** Models write null for an optional field without a value, and a number too long to hold has become text. */
const isLeftUnchecked = (value: unknown, isOptional: boolean): boolean =>
	value === null ? isOptional : typeof value === 'string' && isTooLong(value);

function describe({ path, value, rule }: Mismatch): string {
	const part = path.length > 0 ? quote(path.join('.')) : 'it';
	if (value === undefined) return `${part} has no value`;
	return rule ? `${part} ${rule}, but is ${quote(value)}` : `${part} is ${quote(value)}`;
}
