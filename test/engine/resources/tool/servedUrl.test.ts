import { byName, fromItem } from '../../../../harness/parameters';
import { setUp } from '../../../support/engine';
import { approved } from '../../../support/toolRows';

const TOKEN = 'ab12'.repeat(16);
const VERSIONED_TOKEN = `${TOKEN.slice(0, 52)}000000000001`;
const UUID = '6f1c2a9e-3b7d-4c58-9a10-52e4d8b7c0f3';

const sync = fromItem('sync', { dryRun: false, deleteMissing: true, namespace: 'crm' });
const get = { operation: 'get', tool: byName('crm.first') };
const kept = { name: 'crm.kept', url: 'https://example.com/kept' };

test.concurrent.each([
	'https://example.com/webhook',
	'https://example.com/api/v1/orders/webhook',
	'https://example.com/webhook/webhook',
	'https://webhook/orders/webhook',
])("one's own %s with a token is written, shown and pruned", async (address) => {
	const { api, engine } = await setUp();
	const url = `${address}?token=${TOKEN}`;
	await engine.output(sync, { items: [kept, { name: 'crm.first', url }] });
	expect(JSON.stringify(await engine.output(get))).toContain(url);

	await engine.output(await approved(engine, sync, [kept]), { items: [kept] });
	expect(api.stored('crm.first')).toEqual([]);
});

test.concurrent.each([
	`https://n8n.example.com/webhook/${UUID}/webhook?token=${TOKEN}`,
	`https://n8n.example.com/webhook-test/${UUID}/webhook?token=${VERSIONED_TOKEN}`,
	`https://example.com/n8n/hooks/${UUID}/webhook?token=${VERSIONED_TOKEN}`,
	`https://n8n.example.com/webhook/${UUID}/webhook?token=${TOKEN}&inputs=old`,
	`https://n8n.example.com/webhook/quote/webhook?token=${TOKEN}`,
	`https://n8n.example.com/webhook/Wq3xT7/bctrl%20tool%20trigger/webhook?token=${TOKEN}`,
])('the served %s is kept, hidden and not copied', async (url) => {
	const { api, engine } = await setUp();
	api.seed('crm.first', { implementation: { type: 'webhook', url } });
	await engine.output(sync, { items: [kept] });

	const shown = url.replace(/[0-9a-f]{64}/, 'hidden');
	expect(JSON.stringify(await engine.output(get))).toContain(shown);
	for (const copied of [url, shown]) {
		const items = [{ name: 'crm.copy', url: copied }];
		expect(await engine.failure(sync, { items })).toContain('served by n8n');
	}
});
