import { setUpFor } from '../../../support/samples';

const list = (filters: object) => ({ resource: 'task', operation: 'getAll', filters });

test.concurrent(
	"From and To are in the workflow's time zone, unless they name their own",
	async () => {
		const { api, engine } = await setUpFor('task.getAll');
		// n8n's default zone is that of New York.
		await engine.output(list({ from: '2026-03-01T00:00:00', to: '2026-07-01T00:00:00+02:00' }));
		expect(api.requests.at(-1)?.query).toMatchObject({
			from: '2026-03-01T05:00:00.000Z',
			to: '2026-06-30T22:00:00.000Z',
		});

		const [before, after] = ['minus', 'plus'].map((sign) => `={{ $now.${sign}({ hours: 1 }) }}`);
		expect(await engine.output(list({ from: before, to: after }))).toHaveLength(1);
		expect(await engine.output(list({ from: after }))).toEqual([]);
		expect(await engine.output(list({ to: before }))).toEqual([]);
	},
);

test.concurrent('a day counts whole, and a span that holds no time is refused', async () => {
	const { api, engine } = await setUpFor('task.getAll');
	await engine.output(list({ from: '2026-12-31', to: '2026-12-31' }));
	expect(api.requests.at(-1)?.query).toMatchObject({
		from: '2026-12-31T05:00:00.000Z',
		to: '2027-01-01T04:59:59.999Z',
	});
	expect(await engine.failure(list({ from: '2026-12-31', to: '2026-12-01' }))).toMatch(/not after/);
});

test.concurrent.each(['01/02/2026', '46096', '2026-02-30', 'yesterday'])(
	'From cannot be %s',
	async (from) => {
		const { engine } = await setUpFor('task.getAll');
		expect(await engine.failure(list({ from }))).toMatch(/'From' is not a date/);
	},
);
