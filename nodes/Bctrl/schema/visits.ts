import { remembered } from '../memo';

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
