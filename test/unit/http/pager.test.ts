import fc from 'fast-check';

import type { Json } from '../../../harness/stand-in/state';
import { collect, readFromBothEnds } from '../../../nodes/Bctrl/http/pager';

const upTo = (max: number) => fc.integer({ min: 0, max });

/** The ways in which a server might sort and page a list. */
const servers = fc.record({
	/** The milliseconds between each entry and the one before. */
	gaps: fc.array(fc.constantFrom(0, 0, 1), { maxLength: 40, size: 'max' }),
	pageSize: fc.integer({ min: 1, max: 9 }),
	fixedOrder: fc.constantFrom(undefined, undefined, undefined, 'asc', 'desc'),
	tiesRunOneWay: fc.boolean(),
	hasTimes: fc.constantFrom(true, true, true, false),
	/** A cursor may lead back to the last entry of the page before. */
	repeatsEntry: fc.boolean(),
	builtIns: upTo(4),
	builtInsCome: fc.constantFrom('first', 'last', 'oldest', 'newest', 'between'),
	/** What happens before each request. */
	writes: fc.array(fc.record({ creates: upTo(3), gap: upTo(1), deletes: upTo(80) }), {
		maxLength: 12,
	}),
});

function serve({ gaps, pageSize, writes = [], hasTimes = true, ...server }: Json) {
	let [time, serial, requests] = [0, 0, 0];
	const create = (gap: number) => {
		time += gap;
		const createdAt = hasTimes ? new Date(time).toISOString() : undefined;
		return { id: `${++serial}`, serial, time, createdAt };
	};
	const entries = gaps.map(create);
	for (let count = 0; count < server.builtIns; count++) {
		const place = { oldest: -1, newest: 1e6 }[server.builtInsCome] ?? Math.floor(time / 2);
		entries.push({ ...create(0), time: place, isBuiltIn: true });
	}
	const lasting = new Set<Json>(entries);

	async function read({ query }) {
		const { creates = 0, gap = 0, deletes = Infinity } = writes[requests++] ?? {};
		for (let count = 0; count < creates; count++) entries.push(create(gap));
		if (!entries[deletes]?.isBuiltIn) lasting.delete(entries.splice(deletes, 1)[0]);

		const direction = (server.fixedOrder ?? query.order) === 'asc' ? 1 : -1;
		const groupOf = ({ isBuiltIn }) =>
			isBuiltIn ? ({ first: -1, last: 1 }[server.builtInsCome] ?? 0) : 0;
		const compare = (a, b) =>
			groupOf(a) - groupOf(b) ||
			(a.time - b.time) * direction ||
			(a.serial - b.serial) * (server.tiesRunOneWay ? 1 : direction);
		const after = query.cursor && JSON.parse(query.cursor);
		const rest = entries.filter((entry) => !after || compare(entry, after) > 0).sort(compare);
		const data = rest.slice(0, pageSize);
		return {
			data: after && server.repeatsEntry ? [after, ...data] : data,
			nextCursor: rest.length > pageSize ? JSON.stringify(data.at(-1)) : null,
		};
	}
	const client: Json = { version: { isDated: true }, read };
	const isUnordered = server.builtIns ? ({ isBuiltIn }) => isBuiltIn : undefined;
	const list: Json = { path: '/v1/things', isEntry: () => true, isUnordered };
	return { client, list, lasting, requests: () => requests };
}

test.each([
	['from the start', async (...args: [Json, Json]) => await collect(...args, 1000)],
	['with the oldest end a round behind', async (...args: [Json, Json]) => await collect(...args)],
	[
		'from both ends',
		async (...args: [Json, Json]) => (await readFromBothEnds(...args, { isLong: true })).entries,
	],
])('read %s, a list has each entry that existed throughout exactly once', async (_, readAll) => {
	await fc.assert(
		fc.asyncProperty(servers, async (server) => {
			const { client, list, lasting } = serve(server);
			const ids = (await readAll(client, list)).map(({ id }: Json) => id);
			expect([...lasting].filter(({ id }) => !ids.includes(id))).toEqual([]);
			expect(new Set(ids).size).toBe(ids.length);
		}),
		{ seed: 20, numRuns: 1500 },
	);
});

test.each([
	['cross in the middle', {}, 12],
	['cross past built-in entries', { builtIns: 3, builtInsCome: 'oldest' }, 12],
	['each read it all if the order is ignored', { fixedOrder: 'desc' }, 22],
	['each read it all if there are no times', { hasTimes: false }, 22],
])('the ends %s, and give the newest first', async (_, server, expected) => {
	const { client, list, requests } = serve({ gaps: Array(105).fill(1), pageSize: 10, ...server });
	const { entries } = await readFromBothEnds<Json>(client, list, { isLong: true });

	expect(entries.slice(0, 105).map(({ serial }) => serial)).toEqual(
		Array.from({ length: 105 }, (_, index) => 105 - index),
	);
	expect(requests()).toBe(expected);
});
