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
