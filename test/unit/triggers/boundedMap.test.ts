import { BoundedMap } from '../../../nodes/Bctrl/memo';

test('a full map drops the entry that was set longest ago', () => {
	const map = new BoundedMap<string, number>(2);
	[...'abac'].forEach((key, at) => map.set(key, at));
	expect(Object.fromEntries(map)).toEqual({ a: 2, c: 3 });
});

test('setting a key again drops no other', () => {
	const map = new BoundedMap<string, number>(2);
	[...'abb'].forEach((key, at) => map.set(key, at));
	expect(Object.fromEntries(map)).toEqual({ a: 0, b: 2 });
});
