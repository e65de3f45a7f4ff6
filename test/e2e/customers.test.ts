import { example } from '../../harness/examples';
import { until } from '../../harness/n8n/service';
import { byId, locate, SOURCE } from '../../harness/parameters';
import { newSpace, type Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node, post } from '../../harness/workflows';
import { sampleTables, type DataTable } from '../support/dataTables';
import { useEditor } from '../support/editor';

const n8n = new TestN8n();
let workflowId: string;
let customers: DataTable;
let tools: DataTable;
let nights = 0;

beforeAll(async () => {
	await n8n.start();
	({ customers, tools } = await sampleTables(n8n));
	// As it runs when published, but on request instead of at two in the morning.
	const workflow = example('set-up-customers');
	const schedule = workflow.nodes.find(({ name }) => name === 'Every night');
	Object.assign(
		schedule,
		builtIn(schedule.name, 'webhook', 2, { httpMethod: 'POST', path: 'night' }),
	);
	workflowId = await n8n.publish(workflow);
});
afterAll(async () => await n8n.stop());
const editor = useEditor(n8n);

const subaccountOf = (customerId: string) =>
	Object.values(n8n.api.state.subaccounts).find(({ externalId }) => externalId === customerId);

const spaceOf = (customerId: string) =>
	n8n.api.state.spaces.find(
		({ name, status }) => name === `customer-${customerId}` && status === 'active',
	);

const agentOf = (customerId: string) => {
	const space = spaceOf(customerId);
	return Object.values(n8n.api.state.agents).find(({ agent }) => agent.spaceId === space?.id);
};

/** What a customer's Agent has, as the stand-in holds it. */
function heldBy(customerId: string) {
	const { secrets, tools: stored } = n8n.api.state;
	const { instructions, tools: ids } = agentOf(customerId)?.agent.version ?? { tools: [] };
	const held = ids.map((id) => {
		const { tool, source } = stored[id];
		const { url, authSecret } = tool.implementation;
		const secret = secrets.find(({ path }) => authSecret === `secret:${path}#value`);
		return [tool.name, tool.description, url ?? source, secret?.value, secret?.subaccountId];
	});
	const space = spaceOf(customerId);
	return {
		name: subaccountOf(customerId)?.name,
		allowed: space?.environment.secrets.allow,
		cents: n8n.api.state.spendingCaps[space?.id ?? ''],
		instructions,
		tools: held.sort(),
	};
}

/** What the tables say that it should have. */
async function wantedFor(customer: Json) {
	const { customerId, name, site, instructions, signingKey, monthlyLimit } = customer;
	const wanted = (await tools.rows())
		.filter((row) => row.name && !row.delete)
		.map(({ name, description, url, source }) => [
			`orders.${name}`,
			description,
			source ?? new URL(url, site).href,
			...(source ? [undefined, undefined] : [signingKey, subaccountOf(customerId).id]),
		]);
	const allowed = [`signing/customer-${customerId}`];
	return {
		name,
		allowed,
		cents: Math.round(monthlyLimit * 100),
		instructions,
		tools: wanted.sort(),
	};
}

/** Runs the workflow. The customers that are to fail must keep what they had, and all others match the tables. */
async function night(...failing: string[]) {
	const before = failing.map(heldBy);
	n8n.api.requests = [];
	const url = `${n8n.editor.url}/webhook/night`;
	await until('the webhook', async () => (await post(url, {})).status === 200);
	const run = await n8n.editor.finished(await n8n.editor.nthExecution(workflowId, ++nights));

	expect(run.error?.message === undefined).toBe(failing.length === 0);
	expect(failing.map((id) => heldBy(id).tools)).toEqual(before.map((each) => each.tools));
	for (const customer of await customers.rows()) {
		if (customer.remove || failing.includes(customer.customerId)) continue;
		expect(heldBy(customer.customerId)).toEqual(await wantedFor(customer));
	}
	return run;
}

async function deleteRows(table: string, condition: Json) {
	const parameters = { dataTableId: locate('name', table), filters: { conditions: [condition] } };
	const step = builtIn('Delete', 'dataTable', 1.1, { operation: 'deleteRows', ...parameters });
	expect((await n8n.run(chain(manualTrigger(), step))).error).toBeUndefined();
}

async function quietNight() {
	await night();
	expect(n8n.api.writes).toEqual([]);
}

describe('the example, through a month', () => {
	test('the first night sets everything up, and the second writes nothing', async () => {
		await night();
		expect(heldBy('1001').tools).toHaveLength(2);
		await quietNight();
	});

	test('a customer is added, and another gets a new name but no second subaccount or Space', async () => {
		await customers.add({
			...{ customerId: '1003', name: 'Initech', monthlyLimit: '19.99', signingKey: 'key-3' },
			...{ site: 'https://initech.example.com/', instructions: 'Be brief.' },
		});
		await customers.edit({ customerId: '1001' }, { name: 'Acme Holdings' });
		await night();
		expect(
			n8n.api.writes.filter(({ path }) => /^\/v1\/(spaces|subaccounts)$/.test(path)),
		).toHaveLength(2);
	});

	test('a prompt, a limit, a tool and a site are changed', async () => {
		await customers.edit(
			{ customerId: '1001' },
			{ instructions: 'Answer in French.', monthlyLimit: '0' },
		);
		await customers.edit({ customerId: '1002' }, { site: 'https://shop.globex.example.com' });
		await tools.edit({ name: 'find-order' }, { description: 'Finds any order' });
		await night();
		await quietNight();
	});

	test('a tool is renamed, and no Agent is ever without both', async () => {
		await tools.edit({ name: 'track-parcel' }, { name: 'track', renamedFrom: 'track-parcel' });
		const sizes = new Set<number>();
		n8n.api.intercept = () => void sizes.add(heldBy('1002').tools.length);
		await night();
		n8n.api.intercept = () => {};
		expect([[...sizes], n8n.api.stored('orders.track-parcel')]).toEqual([[2], []]);
		await quietNight();
	});

	test('a code row and a blank row are added, and a tool is deleted', async () => {
		await tools.add({ name: 'today', description: 'Gives the date', source: SOURCE });
		await tools.add({ name: '', delete: false });
		await tools.edit({ name: 'find-order' }, { delete: true });
		await night();
		expect(n8n.api.stored('orders.find-order')).toEqual([]);
		await quietNight();
	});

	test("one customer's bad cell fails that customer alone", async () => {
		await customers.edit({ customerId: '1001' }, { site: 'not a site' });
		await tools.add({ name: 'refund', description: 'Refunds', url: '/hooks/refund' });
		const { error } = await night('1001');
		expect(error.message).toContain(`of the subaccount "${subaccountOf('1001').id}"`);
		expect(error.message).toMatch(/'Base URL'.*"customer-1001"/);
		await customers.edit({ customerId: '1001' }, { site: 'https://acme.example.com' });
		await night();
	});

	test('a bad row among the tools takes nothing from anyone, and is named', async () => {
		await tools.edit({ name: 'refund' }, { url: 'hooks refund' });
		const { error } = await night('1001', '1002', '1003');
		expect([error.message, n8n.api.writes]).toEqual([expect.stringMatching(/refund.*'URL'/), []]);
		await tools.edit({ name: 'refund' }, { url: '/hooks/refund' });
	});

	test('all that fail at one step are named by their ID, and no key is shown', async () => {
		await customers.edit({ customerId: '1001' }, { name: '' });
		await customers.edit({ customerId: '1003' }, { name: '' });
		const { error } = await night('1001', '1003');
		expect(error.message.split('\n')).toEqual([
			expect.stringMatching(/^Customer "1001": 'Name' /),
			expect.stringMatching(/^Customer "1003": 'Name' /),
		]);
		expect(JSON.stringify(error)).not.toMatch(/replace-me|key-3/);
		await customers.edit({ customerId: '1001' }, { name: 'Acme Holdings' });
		await customers.edit({ customerId: '1003' }, { name: 'Initech' });
	});

	test('a closed subaccount holds up no other', async () => {
		const { id } = subaccountOf('1001');
		const isClosed = ({ headers }) => headers['bctrl-subaccount-id'] === id;
		n8n.api.intercept = (request) => (isClosed(request) ? { status: 401 } : undefined);
		await tools.edit({ name: 'refund' }, { description: 'Refunds an order' });
		expect((await night('1001')).error.message).toContain(`the subaccount "${id}"`);
		n8n.api.intercept = () => {};
		await night();
	});

	test("a draft stops that customer's rename before its first write", async () => {
		const globex = agentOf('1002') as Json;
		n8n.api.agents.addVersion(globex, { ...globex.agent.version, memory: 'none' });
		await tools.edit({ name: 'refund' }, { name: 'pay-back', renamedFrom: 'refund' });
		expect((await night('1002')).error.message).toMatch(/has a draft.*"customer-1002"/);
		expect(n8n.api.stored('orders.pay-back')).toHaveLength(2);

		n8n.api.agents.promote(globex, globex.agent.latestVersion);
		await night();
	});

	test('after an outage half way, the next night finishes the work', async () => {
		await tools.edit({ name: 'track' }, { name: 'locate', renamedFrom: 'track' });
		n8n.api.intercept = () => (n8n.api.writes.length > 4 ? { status: 503 } : undefined);
		await night('1001', '1002', '1003');
		expect(n8n.api.stored('orders.locate')).toHaveLength(3);

		n8n.api.intercept = () => {};
		await night();
		await quietNight();
	});

	test('a rollback lasts until the next night, unless the table is changed too', async () => {
		await customers.edit({ customerId: '1003' }, { instructions: 'Be rude.' });
		await night();
		const { agent } = agentOf('1003') as Json;
		const rollBack = node('Roll back', 'bctrl', {
			...{ resource: 'agent', operation: 'promote', version: agent.promotedVersion - 1 },
			...{ agent: byId(agent.id), space: byId(agent.spaceId) },
			options: { subaccount: byId(subaccountOf('1003').id) },
		});
		await n8n.run(chain(manualTrigger(), rollBack));
		expect(heldBy('1003').instructions).toBe('Be brief.');
		await night();

		await n8n.run(chain(manualTrigger(), rollBack));
		await customers.edit({ customerId: '1003' }, { instructions: 'Be brief.' });
		await quietNight();
	});
});

describe('the example that removes customers', () => {
	/** Runs it, and types the next answer into each form that it shows. */
	async function remove(
		answers: string[],
		meanwhile = async () => {},
		workflow = example('remove-customers'),
	) {
		n8n.api.requests = [];
		const id = await n8n.editor.start(await n8n.add(workflow), 'Start');
		const forms: string[] = [];
		let run = await n8n.editor.finished(id);
		while (run.status === 'waiting') {
			await editor.page.goto(run.runData.Ask.at(-1).metadata.resumeFormUrl);
			await editor.page.getByPlaceholder('Type it to confirm').fill(answers[forms.length]);
			forms.push(await editor.page.locator('#n8n-form').innerText());
			await meanwhile();
			await editor.page.locator('#submit-btn').click();
			run = await until('the rest of the run', async () => {
				const next = await n8n.editor.finished(id);
				return next.status !== 'waiting' || next.runData.Ask.length > forms.length ? next : null;
			});
		}
		return { error: run.error?.message, forms };
	}

	const mark = async (customerId: string, remove = true) =>
		await customers.edit({ customerId }, { remove });

	test("says what would go, and takes no other customer's ID for a yes", async () => {
		await night();
		expect(await remove([])).toEqual({ forms: [] });
		await mark('1001');
		await mark('1002');
		expect(await remove(['', '1001', ''])).toEqual({
			forms: ['1001', '1002', '1002'].map((id) =>
				expect.stringMatching(`ID ${id}.\\s+Its Space customer-${id} will be deleted`),
			),
		});
		expect(n8n.api.writes).toEqual([]);
	});

	test('lists only the other Spaces, and shows names as they are', async () => {
		const name = 'R&amp;D <b> $& \\north';
		await customers.edit({ customerId: '1001' }, { name, remove: false });
		await night();
		await mark('1001');
		n8n.api.state.spaces.push(newSpace('a&lt;b', false, subaccountOf('1001').id));
		const [form] = (await remove(['', ''])).forms;
		expect(form).toContain(`${name} has the ID 1001.`);
		expect(/other Spaces: (.*)\./.exec(form)?.[1].split(', ').sort()).toEqual(['a&lt;b', 'main']);
	});

	test('asks again after a wrong ID, and says why in that form alone', async () => {
		const { error, forms } = await remove(['101', '', '']);
		expect([error, n8n.api.writes]).toEqual([undefined, []]);
		expect(forms).toEqual([
			expect.not.stringContaining('Nothing was removed'),
			expect.stringMatching(/Nothing was removed: what you typed is not the ID.*ID 1001/s),
			expect.not.stringContaining('Nothing was removed'),
		]);
	});

	test('keeps a customer whose row was changed while the form was open', async () => {
		const { error, forms } = await remove(['', '1002', ''], async () => await mark('1002', false));
		expect([error, n8n.api.writes]).toEqual([undefined, []]);
		expect(forms[2]).toContain('a row with this ID does not say remove');
	});

	test("keeps a customer whose ID is in another, marked row, and shows the customer's name", async () => {
		await customers.add({ customerId: '1002 ', name: 'Other Co', remove: true });
		const { error, forms } = await remove(['', '1002', '']);
		expect([error, n8n.api.writes]).toEqual([undefined, []]);
		expect(forms[2]).toMatch(/does not say remove.*Globex has the ID 1002/s);
	});

	test('fails for a marked row without a subaccount, once the others have had their form', async () => {
		await customers.edit({ name: 'Other Co' }, { customerId: 'none' });
		await customers.add({ name: 'No ID', remove: true });
		expect(await remove([''])).toEqual({
			error: expect.stringContaining('No active subaccount has the ID "none" or "".'),
			forms: [expect.stringContaining('ID 1001')],
		});
		for (const keyValue of ['Other Co', 'No ID']) {
			await deleteRows('customers', { keyName: 'name', keyValue });
		}
	});

	test('finishes after a failure, and leaves nothing of that customer, and all of the others', async () => {
		const { id } = subaccountOf('1001');
		n8n.api.intercept = ({ path }) => (path.endsWith('/archive') ? { status: 400 } : undefined);
		expect((await remove(['1001'])).error).toContain('An injected fault');
		n8n.api.intercept = () => {};
		await quietNight();

		expect((await remove(['1001'])).error).toBeUndefined();
		const secrets = n8n.api.state.secrets.filter(({ subaccountId }) => subaccountId === id);
		expect([spaceOf('1001'), secrets, subaccountOf('1001').status]).toEqual([
			undefined,
			[],
			'archived',
		]);
		expect((await customers.rows()).map(({ customerId }) => customerId)).not.toContain('1001');
		await quietNight();
	});

	test('removes a customer whose ID ends in a space, after a slip of the finger', async () => {
		await customers.edit({ customerId: '1002' }, { customerId: '1002 ', remove: true });
		expect((await remove(['1020', '1002'])).error).toBeUndefined();
		expect([spaceOf('1002'), subaccountOf('1002').status]).toEqual([undefined, 'archived']);
		expect((await customers.rows()).map(({ customerId }) => customerId)).toEqual(['1003']);
	});

	test('says what to do with a row that a failure left behind after Archive', async () => {
		await mark('1003');
		const broken = example('remove-customers');
		broken.nodes.find(({ name }) => name === 'Delete row').parameters.dataTableId.value = 'gone';
		expect((await remove(['1003'], undefined, broken)).error).toBeDefined();
		expect(subaccountOf('1003').status).toBe('archived');
		expect(await remove([])).toEqual({
			error: expect.stringMatching(/the ID "1003".*archived already, delete the row/),
			forms: [],
		});
	});
});

test('with an empty table of tools, a customer is still set up, and loses no tool later', async () => {
	const everyRow = { keyName: 'id', condition: 'isNotEmpty' };
	await deleteRows('customers', everyRow);
	await deleteRows('customer_tools', everyRow);
	await customers.add({
		...{ customerId: '1004', name: 'Hooli', monthlyLimit: '5', signingKey: 'key-4' },
		...{ site: 'https://hooli.example.com', instructions: 'Be kind.' },
	});
	await night();
	expect(heldBy('1004')).toMatchObject({ name: 'Hooli', instructions: 'Be kind.', tools: [] });

	await tools.add({ name: 'refund', description: 'Refunds', url: '/hooks/refund' });
	await night();
	await deleteRows('customer_tools', everyRow);
	n8n.api.requests = [];
	expect((await n8n.run(example('set-up-customers'))).error).toBeUndefined();
	expect(n8n.api.writes).toEqual([]);
});
