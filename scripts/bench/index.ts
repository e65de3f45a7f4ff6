// Our node beside n8n's HTTP Request node. An argument picks the cases whose name matches it.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { generate } from 'selfsigned';

import { TestN8n } from '../../harness/testN8n';
import { agentCases } from './agentCases';
import { cases, type Case } from './cases';
import { timeEditor } from './editor';
import { contender, delayHandshakes, median, peakMegabytes } from './measure';
import { recordCases } from './recordCases';
import { timeToolkit } from './toolkit';

const PAIRS = 3;
const LATENCY_MS = 50;
const network = { handshakeMs: 0 };
const chosen = new RegExp(process.argv[2] ?? '', 'i');

async function compare(n8n: TestN8n, work: Case): Promise<void> {
	const runners = [await contender(n8n, work, 'ours')];
	if (work.http) runners.push(await contender(n8n, work, 'http'));
	const sides = runners.map((run) => ({
		run,
		results: [] as Array<Awaited<ReturnType<typeof run>>>,
		peak: 0,
	}));

	network.handshakeMs = work.delaysHandshakes ? 2 * LATENCY_MS : 0;
	if (work.showsMemory) for (const side of sides) side.peak = await peakMegabytes(n8n, side.run);
	// To warm up. A case that is too long to repeat comes after a short one of its kind.
	if (work.pairs !== 1) for (const { run } of sides) await run();
	for (let pair = 0; pair < (work.pairs ?? PAIRS); pair++) {
		for (const { run, results } of pair % 2 ? sides.toReversed() : sides) results.push(await run());
	}

	const [ours, http] = sides;
	const both = (figure: (side: typeof ours) => number) => sides.map(figure).join(' / ');
	const refused = Math.max(...ours.results.map((result) => result.refused));
	const cells = [
		work.name,
		both(({ results }) => median(results.map(({ ms }) => ms))),
		http
			? `${median(ours.results.map(({ ms }, pair) => http.results[pair].ms / ms)).toFixed(2)}x`
			: '',
		both(({ results }) => median(results.map(({ requests }) => requests))) +
			(refused ? `, at most ${refused} refused` : ''),
		work.showsMemory ? both(({ peak }) => peak) : '',
	];
	console.log(`| ${cells.join(' | ')} |`);
}

async function main(): Promise<void> {
	const n8n = new TestN8n();
	const { cert, private: key } = await generate([{ name: 'commonName', value: 'stand-in' }], {
		keyType: 'ec',
		algorithm: 'sha256',
		extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
	});
	const NODE_EXTRA_CA_CERTS = path.join(n8n.userFolder, 'stand-in.pem');
	writeFileSync(NODE_EXTRA_CA_CERTS, cert);

	try {
		await n8n.start({
			env: { NODE_EXTRA_CA_CERTS },
			standIn: { latencyMs: LATENCY_MS, tls: { cert, key } },
		});
		delayHandshakes(n8n.api.server, () => network.handshakeMs);
		console.log(
			'| Work (ours / HTTP Request) | ms | Ratio | Requests | Peak MB |\n|---|--:|--:|--:|--:|',
		);
		for (const work of [...cases, ...agentCases, ...recordCases].filter(({ name }) =>
			chosen.test(name),
		))
			await compare(n8n, work);
		network.handshakeMs = 0;
		if (chosen.test('toolkit')) await timeToolkit(n8n, { cert, key });
		if (chosen.test('editor')) await timeEditor(n8n);
	} finally {
		await n8n.stop();
	}
}

void main();
