// Tries the assumptions of docs/inferred.md: on BCTRL if there is a key, and otherwise on the stand-in.
import { parseArgs } from 'node:util';

import { freePort } from '../../harness/n8n/server';
import { TestN8n } from '../../harness/testN8n';
import { DEFAULT_BASE_URL, readConnection } from '../../nodes/Bctrl/http/connection';
import { Account } from './account';
import { assumptions, Skip, verdictOf, type Check, type Verdict } from './check';
import { checks } from './checks';
import { Recorder } from './recorder';

const { BCTRL_API_KEY, BCTRL_BASE_URL, N8N_PORT = '5678', WEBHOOK_URL } = process.env;

const { values: flags, positionals: chosen } = parseArgs({
	options: { spend: { type: 'boolean' } },
	allowPositionals: true,
});

const n8n = new TestN8n();
const recorder = new Recorder();
let isInterrupted = false;

async function open(): Promise<{ account: Account; isReachable: boolean }> {
	const port = BCTRL_API_KEY ? Number(N8N_PORT) : await freePort();
	const publicUrl = BCTRL_API_KEY ? WEBHOOK_URL : `http://127.0.0.1:${port}`;
	await n8n.start({ env: { WEBHOOK_URL: publicUrl } });
	if (publicUrl) await recorder.listen(port, n8n.editor.url);

	const data = BCTRL_API_KEY
		? { apiKey: BCTRL_API_KEY, baseUrl: BCTRL_BASE_URL || DEFAULT_BASE_URL }
		: n8n.api.credential;
	n8n.credential = await n8n.editor.addCredential('Checked', 'bctrlApi', data);
	const { baseUrl } = readConnection({ ...data, expressionFields: '' });
	const account = new Account(n8n, baseUrl, publicUrl);
	console.log(
		BCTRL_API_KEY
			? `Checking ${baseUrl}, under names that start with ${account.prefix}\n`
			: 'BCTRL_API_KEY is not set, so this checks the stand-in, which says nothing about BCTRL\n',
	);
	return { account, isReachable: Boolean(publicUrl) };
}

async function tryAll(account: Account, isReachable: boolean): Promise<Verdict[]> {
	async function run(check: Check): Promise<void> {
		if (isInterrupted) throw new Skip('Interrupted');
		if (check.needsWebhookUrl && !isReachable) throw new Skip('Set WEBHOOK_URL to try this');
		if (check.costsMoney && BCTRL_API_KEY && !flags.spend) {
			throw new Skip('This costs money. Add "-- --spend" to try it');
		}
		await check.run(account, recorder);
	}
	const verdicts: Verdict[] = [];
	// One check may try several rows.
	const results = new Map<Check, Awaited<ReturnType<typeof verdictOf>>>();
	for (const { text, check: name } of assumptions()) {
		const check = checks.find((each) => each.name === name);
		if (!check || (chosen.length > 0 && !chosen.includes(check.name))) continue;
		const { verdict, reason } =
			results.get(check) ?? (await verdictOf(async () => await run(check)));
		results.set(check, { verdict, reason });
		verdicts.push(verdict);
		console.log(`${verdict.padEnd(14)} ${name}: ${text}`);
		if (reason)
			console.log(
				reason.replaceAll(BCTRL_API_KEY || '\0', '[hidden]').replace(/^/gm, ' '.repeat(17)),
			);
	}
	return verdicts;
}

async function main(): Promise<void> {
	const unknown = chosen.find((name) => !checks.some((check) => check.name === name));
	if (unknown) throw new Error(`There is no check named "${unknown}". See docs/inferred.md.`);
	const { account, isReachable } = await open();
	// A wrong key or address would otherwise fail every check in turn.
	await account.node({ operation: 'getAll', limit: 1 });
	const verdicts = await tryAll(account, isReachable);
	const leftovers = await account.removeAll();

	if (recorder.recordings.length > 0) {
		console.log(`\nWhat was sent to n8n:\n${JSON.stringify(recorder.recordings, null, 2)}`);
	}
	const count = (verdict: Verdict) => verdicts.filter((each) => each === verdict).length;
	console.log(`\n${leftovers.join('\n') || 'All that the checks made is removed.'}`);
	console.log(
		`${count('holds')} hold, ${count('DOES NOT HOLD')} do not, ${count('could not tell')} could not be told, ${count('skipped')} skipped`,
	);
	if (count('DOES NOT HOLD') + count('could not tell') + leftovers.length > 0) process.exitCode = 1;
}

process.once('SIGINT', () => {
	console.log('\nEnding after this check, to remove what was made');
	isInterrupted = true;
});

void main()
	.catch(({ message }: Error) => {
		console.error(message);
		process.exitCode = 1;
	})
	.finally(async () => {
		recorder.close();
		await n8n.stop();
	});
