import { chain, node, post } from '../../../harness/workflows';
import { TriggerHost } from '../../support/triggerHost';

const WRONG = 'a'.repeat(64);
const OUTAGE = () => ({ status: 503, headers: { 'Retry-After': '600' } });

async function published() {
	const host = await TriggerHost.start(
		chain(node('Start', 'bctrlToolTrigger', { name: 'my.tool' })),
	);
	await host.publish();
	const urlOf = (name = 'my.tool') => host.api.stored(name)[0].tool.implementation.url as string;
	return { host, api: host.api, urlOf, first: urlOf() };
}

const statusOf = async (url: string) => (await post(url, {})).status;

afterEach(() => jest.restoreAllMocks());

test('a valid call asks BCTRL nothing, and a tool is written again only if it differs', async () => {
	const { host, api, first } = await published();
	api.requests = [];
	expect(await statusOf(first)).toBe(200);
	expect(api.requests).toEqual([]);

	await host.register();
	expect(api.writes).toEqual([]);
	api.stored('my.tool')[0].tool.description = 'Edited in BCTRL';
	await host.register();
	expect(api.stored('my.tool')[0].tool.description).toBe('');
});

test('the token outlasts a rename, an older copy of the static data and a restart', async () => {
	const { host, urlOf, first } = await published();
	const older = host.staticData;
	await host.publish({}, 'Renamed');
	expect(urlOf()).toBe(first);

	for (const copy of [older, {}]) {
		host.staticData = copy;
		host.restart();
		expect(await Promise.all([first, first, first].map(statusOf))).toEqual([200, 200, 200]);
	}
	expect(host.runs.some(({ changedStaticData }) => changedStaticData)).toBe(false);
});

test.each([
	['Name', { name: 'other.tool' }],
	['Space', { name: 'other.tool', space: { __rl: true, mode: 'id', value: 'staging' } }],
])('the tool of an earlier %s keeps working through a rename', async (_field, change) => {
	const { host, urlOf, first } = await published();
	await host.publish(change, 'Renamed');
	host.restart();
	await host.publish({}, 'Renamed again');

	expect([urlOf(), urlOf('other.tool')]).toEqual([first, first]);
	expect(await statusOf(first)).toBe(200);
});

const inputs = (name: string) => ({ inputFields: { field: [{ name }] } });
const space = (value: string) => ({ space: { __rl: true, mode: 'id', value } });

test.each([
	['Name', {}],
	['Space', space('staging')],
])('the tool of an earlier %s is refused while its inputs differ', async (_field, move) => {
	const { host, urlOf, first } = await published();
	const statuses = () => Promise.all([urlOf(), urlOf('other.tool')].map(statusOf));
	await host.publish({ name: 'other.tool', ...move });
	host.restart();
	await host.publish(inputs('city'), 'Renamed');

	expect(await post(urlOf(), {})).toMatchObject({
		status: 410,
		data: { message: expect.stringMatching(/other inputs.*"other.tool"/) },
	});
	expect(await statusOf(urlOf().replace(/[0-9a-f]{64}/, WRONG))).toBe(401);
	expect(host.runs).toEqual([]);
	host.api.requests = [];
	await host.register();
	expect([await statuses(), host.api.writes]).toEqual([[410, 200], []]);

	await host.publish({ name: 'my.tool', inputFields: {}, ...space('') });
	expect([await statuses(), urlOf()]).toEqual([[200, 410], first]);
	await host.publish(inputs('city'));
	expect(await statuses()).toEqual([200, 200]);
});

test('a key that may not list Spaces can change the inputs', async () => {
	const { host, api } = await published();
	api.intercept = ({ path }) =>
		path === '/v1/spaces' ? { status: 403, code: 'auth.forbidden' } : undefined;
	await host.publish(inputs('city'));
	expect(api.stored('my.tool')[0].tool.inputSchema.properties).toHaveProperty('city');
});

test('Token Version replaces the token in each tool, and the old one stays dead', async () => {
	const { host, urlOf, first } = await published();
	const older = host.staticData;
	await host.publish({ name: 'other.tool', options: { tokenVersion: 2 } }, 'Renamed');
	const second = urlOf();
	expect(second).toMatch(/\/webhook\?token=[0-9a-f]{64}$/);
	expect(urlOf('other.tool')).toBe(second);
	expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);

	// Going back to the first version of the workflow, with its static data.
	host.staticData = older;
	await host.publish({ name: 'my.tool', options: {} }, 'Start');
	host.staticData = older;
	host.restart();
	expect(await Promise.all([first, second, urlOf()].map(statusOf))).toEqual([401, 401, 200]);
});

test('wrong tokens cost one lookup in ten seconds, and malformed ones none', async () => {
	const { host, api, first } = await published();
	const lookups = () => api.requests.filter(({ path }) => path.startsWith('/v1/tools')).length;
	host.restart();
	api.requests = [];
	for (const query of ['', '?token=', '?token=undefined', `?token=${WRONG}&token=x`]) {
		expect(await statusOf(host.url + query)).toBe(401);
	}
	expect(api.requests).toEqual([]);

	const now = jest.spyOn(Date, 'now').mockReturnValue(Date.now());
	const wrong = async () => expect(await statusOf(`${host.url}?token=${WRONG}`)).toBe(401);
	await Promise.all(Array.from({ length: 30 }, wrong));
	for (let count = 0; count < 10; count++) await wrong();
	expect([await statusOf(first), lookups()]).toEqual([200, 1]);

	now.mockReturnValue(Date.now() + 10_000);
	await wrong();
	expect(lookups()).toBe(2);
});

test('while BCTRL cannot be asked, the static data decides, and without it nobody gets in', async () => {
	const { host, api, first } = await published();
	api.intercept = OUTAGE;
	host.restart();
	expect([await statusOf(first), await statusOf(`${host.url}?token=${WRONG}`)]).toEqual([200, 401]);

	host.staticData = {};
	expect([await statusOf(first), await statusOf(`${host.url}?token=${WRONG}`)]).toEqual([503, 503]);
});

test("someone else's tool under the same name neither lends its token nor is changed", async () => {
	const { host, api } = await published();
	const { implementation } = api.stored('my.tool')[0].tool;
	implementation.url = `https://example.com/webhook?token=${WRONG}`;
	host.restart();
	api.requests = [];

	expect(await statusOf(`${host.url}?token=${WRONG}`)).toBe(401);
	await expect(host.publish()).rejects.toThrow(/"my.tool" belongs to another tool/);
	expect(api.writes).toEqual([]);
});
