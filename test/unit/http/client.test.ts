import type { Json } from '../../../harness/stand-in/state';
import { Clients } from '../../../nodes/Bctrl/http/client';

const credential = { apiKey: 'key', baseUrl: 'http://127.0.0.1:1', expressionFields: '' };

function clientsOfRun() {
	const clients = new Clients({} as Json);
	return (subaccountId: string) => clients.for({ ...credential, subaccountId });
}

test("the form's subaccount gives the run's one client for it", () => {
	const clientFor = clientsOfRun();
	const acme = clientFor('').inSubaccount('acme');
	expect(acme.connection.headers['BCTRL-Subaccount-Id']).toBe('acme');
	expect(clientFor('acme')).toBe(acme);
	expect(acme.inSubaccount('acme')).toBe(acme);
	expect(acme.inSubaccount(undefined)).toBe(acme);
});

test.each([
	['globex', '"globex"'],
	['', '"(none)"'],
])('the subaccount "%s" is refused if the credential names another', (id, shown) => {
	expect(() => clientsOfRun()('acme').inSubaccount(id)).toThrow(
		`'Subaccount' is ${shown}, but the credential is for the subaccount "acme"`,
	);
});
