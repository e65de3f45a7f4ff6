import { remembered } from '../memo';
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

/** Results by schema and value, so that references that lead to one place cost one visit. */
export class Visits<T> {
	private readonly results = new Map<unknown, Map<unknown, T>>();

	/** `meanwhile` is the result for a reference that leads back to a visit under way. */
	once(schema: unknown, value: unknown, meanwhile: T, visit: () => T): T {
		const byValue = remembered(this.results, schema, () => new Map<unknown, T>());
		if (!byValue.has(value)) {
			byValue.set(value, meanwhile);
			byValue.set(value, visit());
		}
		return byValue.get(value) as T;
	}
}
