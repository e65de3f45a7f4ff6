/** The map's value for a key, which `make` supplies the first time. */
export function remembered<Key, Value>(
	map: {
		has(key: Key): boolean;
		get(key: Key): Value | undefined;
		set(key: Key, value: Value): unknown;
	},
	key: Key,
	make: () => Value,
): Value {
	if (!map.has(key)) map.set(key, make());
	return map.get(key) as Value;
}

/** The entries that share each key, in the order of each group's first. */
export function byKey<T, Key>(entries: T[], keyOf: (entry: T) => Key): Map<Key, T[]> {
	const groups = new Map<Key, T[]>();
	for (const entry of entries) remembered(groups, keyOf(entry), () => []).push(entry);
	return groups;
}

export const groupBy = <T>(entries: T[], keyOf: (entry: T) => unknown): T[][] => [
	...byKey(entries, keyOf).values(),
];

/** Works something out once for each object, and keeps it for as long as the object lives. */
export function oncePerObject<Key extends object, Value>(
	make: (key: Key) => Value,
): (key: Key) => Value {
	const made = new WeakMap<Key, Value>();
	return (key) => remembered(made, key, () => make(key));
}

/** For what lasts as long as the process. Once full, it drops the entry that was set longest ago. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
	constructor(private readonly maxSize: number) {
		super();
	}

	override set(key: Key, value: Value): this {
		this.delete(key);
		if (this.size >= this.maxSize) this.delete(this.keys().next().value as Key);
		return super.set(key, value);
	}
}
