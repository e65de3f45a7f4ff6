import { example } from '../../harness/examples';
import { TestN8n } from '../../harness/testN8n';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

/** What a customer has, as the stand-in holds it. */
function setUpOf(customer: string, subaccountId: string | null) {
	const { spaces, secrets, agents, tools } = n8n.api.state;
	const space = spaces.find((each) => each.name === customer && each.subaccountId === subaccountId);
	const [{ agent }] = Object.values(agents).filter(({ agent }) => agent.spaceId === space?.id);
	return agent.version.tools.map((id) => {
		const { url, authSecret } = tools[id].tool.implementation;
		const secret = secrets.find(({ path }) => authSecret === `secret:${path}#value`);
		return [url, secret.value, secret.subaccountId];
	});
}

test.each([
	['Spaces', ''],
	['subaccounts', "={{ $('Customers').item.json.subaccount }}"],
])(
	'the example sets up each customer with %s, and writes only what differs',
	async (name, subaccountId) => {
		const credential = await n8n.editor.addCredential(name, 'bctrlApi', {
			...n8n.api.credential,
			subaccountId,
		});
		const workflow = example('set-up-customers');
		async function night(parcelTool: string) {
			n8n.api.requests = [];
			const edited = JSON.parse(JSON.stringify(workflow).replace('track-parcel', parcelTool));
			const id = await n8n.editor.addWorkflow(edited, credential);
			const { error, output } = await n8n.editor.finished(await n8n.editor.start(id, 'Start'));
			expect(error).toBeUndefined();
			for (const customer of ['Acme', 'Globex']) {
				const key = customer.toLowerCase();
				const owner = subaccountId ? key : null;
				expect(setUpOf(customer, owner).sort()).toEqual(
					['order', 'parcel'].map((hook) => [
						`https://${key}.example.com/hooks/${hook}`,
						`replace-me-${key}`,
						owner,
					]),
				);
			}
			return output('Set Tools').map(({ action, tools }) => [action, ...tools].join());
		}

		expect(await night('track-parcel')).toEqual(
			Array(2).fill('promoted,orders.find-order,orders.track-parcel'),
		);
		await night('track-parcel');
		expect(n8n.api.writes).toEqual([]);
	},
);
