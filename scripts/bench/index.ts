// Our node beside n8n's HTTP Request node. An argument picks the cases whose name matches it.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { generate } from 'selfsigned';

import { TestN8n } from '../../harness/testN8n';
import { agentCases } from './agentCases';
import { cases, type Case } from './cases';
import { customerCases } from './customerCases';
import { timeEditor } from './editor';
import {
	alternate,
	contender,
	delayHandshakes,
	longestStall,
	median,
	peakMegabytes,
	ratioOf,
} from './measure';
import { recordCases } from './recordCases';
import { timeToolkit } from './toolkit';
import { timeToolServer } from './toolServer';

const PAIRS = 3;
const LATENCY_MS = 50;
const network = { handshakeMs: 0 };
const chosen = new RegExp(process.argv[2] ?? '', 'i');

async function compare(n8n: TestN8n, work: Case): Promise<void> {
	const runners = [await contender(n8n, work, 'ours')];
	if (work.http) runners.push(await contender(n8n, work, 'http'));

	network.handshakeMs = work.delaysHandshakes ? 2 * LATENCY_MS : 0;
	const peaks: number[] = [];
	if (work.showsMemory) for (const run of runners) peaks.push(await peakMegabytes(n8n, run));
	// To warm up. A case that is too long to repeat comes after a short one of its kind.
	if (work.pairs !== 1) for (const run of runners) await run();
	const sides = await alternate(runners, work.pairs ?? PAIRS);

	const both = (figure: 'ms' | 'requests') =>
		sides.map((results) => median(results.map((each) => each[figure]))).join(' / ');
	const refused = Math.max(...sides[0].map((result) => result.refused));
	const stall = work.showsStall && (await longestStall(n8n, runners[0]));
	const cells = [
		work.name,
		both('ms'),
		work.http ? ratioOf(sides) : '',
		both('requests') + (refused ? `, at most ${refused} refused` : ''),
		stall ? `blocks n8n for ${stall} ms` : peaks.map((peak) => `${peak} MB`).join(' / '),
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
			'| Work (ours / HTTP Request) | ms | Ratio | Requests | Also |\n|---|--:|--:|--:|--:|',
		);
		for (const work of [...cases, ...agentCases, ...customerCases, ...recordCases].filter(
			({ name }) => chosen.test(name),
		))
			await compare(n8n, work);
		network.handshakeMs = 0;
		if (chosen.test('toolkit')) await timeToolkit(n8n, { cert, key });
		if (chosen.test('tool server')) await timeToolServer(n8n);
		if (chosen.test('editor')) await timeEditor(n8n);
	} finally {
		await n8n.stop();
	}
}

void main();
