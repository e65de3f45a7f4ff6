import type { Problem } from '../../nodes/Bctrl/problem';

/** The message and hint with which a parser refuses a value. */
export function refusal(parse: (value: never) => unknown, value: unknown): string {
	try {
		return `accepted as ${JSON.stringify(parse(value as never))}`;
	} catch (error) {
		return `${(error as Problem).message} | ${(error as Problem).hint}`;
	}
}
