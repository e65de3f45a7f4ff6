import { isTooLong } from '../../longNumbers';
import { quote } from '../../parse/scalars';
import { Problem, unlessThrown } from '../../problem';
import { isMismatch, validate, type Mismatch } from '../../schema/validator';
import type { Task } from './routes';

/** BCTRL does not say that it holds an Agent to the schema. A result that is too large to check passes. */
export function assertAsDescribed({ id, output, outputSchema }: Task): void {
	const verdict = unlessThrown(() => validate(outputSchema ?? {}, output, isLeftUnchecked));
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
