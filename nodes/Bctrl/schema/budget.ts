import { Problem } from '../problem';

const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 500;

/** Bounds one walk of a schema, whose unions and references can multiply the work. */
export class Budget {
	private steps = 0;
	private depth = 0;

	spend(steps: number): void {
		this.steps += steps;
		if (this.steps > MAX_STEPS)
			throw tooComplex(`takes over ${MAX_STEPS / 1e6} million steps to check`);
	}

	nested<T>(work: () => T): T {
		if (++this.depth > MAX_DEPTH) throw tooComplex(`has a schema over ${MAX_DEPTH} levels deep`);
		const result = work();
		this.depth--;
		return result;
	}
}

const tooComplex = (message: string): Problem =>
	new Problem(message, 'Give it as JSON, which is sent as it is, or simplify the schema');
