// Starts a real n8n on loopback with this package, a credential and the examples.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';

import { example, exampleNames } from '../harness/examples';
import { EditorApi } from '../harness/n8n/api';
import { ROOT } from '../harness/n8n/cache';
import { installPackage } from '../harness/n8n/install';
import { freePort, startN8n } from '../harness/n8n/server';
import type { Service } from '../harness/n8n/service';
import { StandIn } from '../harness/stand-in';
import { newState, type Json } from '../harness/stand-in/state';
import { kept } from './kept';

const {
	BCTRL_API_KEY,
	BCTRL_BASE_URL = '',
	N8N_PORT = '5678',
	STAND_IN_PORT,
	WEBHOOK_URL,
} = process.env;

// Apart, so that what was published against the stand-in never runs with a real key.
const userFolder = path.join(
	process.env.BCTRL_DATA_FOLDER ?? path.join(ROOT, '.local'),
	BCTRL_API_KEY ? 'live' : 'stand-in',
);

const SAVE_EVERY_MS = 250;

let n8n: Service | undefined;
let isEnding = false;

/** Its port is part of the credentials that users make for it, so it stays the same. */
async function startStandIn(): Promise<StandIn> {
	const address = kept(path.join(userFolder, 'stand-in-port.json'), { port: await freePort(8788) });
	const port = await assertFree(Number(STAND_IN_PORT ?? address.data.port), 'STAND_IN_PORT');
	const { data: state, save } = kept(path.join(userFolder, 'stand-in.json'), newState());
	const standIn = await StandIn.start({ state, port });
	process.once('exit', save);
	setInterval(() => {
		const answered = standIn.requests.filter(({ status }) => status);
		if (answered.length > 0) save();
		standIn.requests = standIn.requests.filter(({ status }) => !status);
	}, SAVE_EVERY_MS);
	return standIn;
}

async function assertFree(port: number, setting: string): Promise<number> {
	const probe = createServer().listen(port, '127.0.0.1');
	await once(probe, 'listening').catch(() => {
		throw new Error(`Port ${port} is in use. Set ${setting} to a free one.`);
	});
	await once(probe.close(), 'close');
	return port;
}

async function saveCredential(editor: EditorApi, name: string, data: Json) {
	const saved = await editor.request('GET', '/credentials');
	const id = saved.find((credential: Json) => credential.name === name)?.id;
	if (!id) return await editor.addCredential(name, 'bctrlApi', data);
	// The user may have set the other fields.
	const { data: held } = await editor.request('GET', `/credentials/${id}?includeData=true`);
	const { apiKey, baseUrl } = data;
	const update = { name, type: 'bctrlApi', data: { ...held, apiKey, baseUrl } };
	await editor.request('PATCH', `/credentials/${id}`, update);
	return { id, name };
}

/** Adds the examples that are missing, and leaves the others as the user saved them. */
async function importExamples(editor: EditorApi, credential: Json): Promise<Json> {
	const saved = await editor.request('GET', '/workflows?take=1000');
	const ids: Json = {};
	for (const name of exampleNames()) {
		const workflow = example(name);
		const existing = saved.find((each: Json) => each.name === workflow.name && !each.isArchived);
		ids[name] = existing?.id ?? (await editor.addWorkflow(workflow, credential));
	}
	return ids;
}

async function demonstrate(editor: EditorApi, ids: Json, standIn: StandIn): Promise<void> {
	async function show(name: string, node: string, heading: string) {
		const { error, output, files } = await editor.finished(await editor.start(ids[name], 'Start'));
		if (error) throw new Error(error.message);
		console.log(`\n${heading}`);
		for (const json of output(node)) console.dir(json.result ?? json, { depth: null });
		for (const file of files(node)) {
			console.log(`\nThe file ${file.fileName}:\n${await editor.contentOf(file)}`);
		}
	}
	await show(
		'provision-and-read-back',
		'Read back',
		'Created a tool of each type, and read it back:',
	);
	await editor.publish(ids['serve-a-workflow']);
	await show('call-a-tool', 'Call', 'One workflow called the tool that another serves, and got:');

	standIn.agents.create('assistant', standIn.space());
	await show('run-an-agent', 'Run', 'An Agent was given that tool, used it in a task, and gave:');

	const server = ids['serve-attached-tools'];
	await editor.publish(server);
	const { error, output } = await editor.finished(await editor.nthExecution(server, 1));
	if (error) throw new Error(error.message);
	console.log('\nThe nodes attached to a BCTRL Tool Server became tools of that Agent:');
	for (const { name } of output('Tool Server')) console.log(name);
}

async function main(): Promise<void> {
	mkdirSync(userFolder, { recursive: true });
	const password = `Local1-${randomBytes(6).toString('hex')}`;
	const { data: login } = kept(path.join(userFolder, 'login.json'), {
		email: 'owner@example.com',
		password,
	});
	// A served tool's URL holds the port, so the port must not change from one start to the next.
	const port = await assertFree(Number(N8N_PORT), 'N8N_PORT');
	const standIn = BCTRL_API_KEY ? undefined : await startStandIn();
	console.log(
		standIn
			? 'Using a stand-in for BCTRL. Set BCTRL_API_KEY to use the real service.'
			: 'Using BCTRL_API_KEY. Nothing is sent to BCTRL until you run a workflow.',
	);

	installPackage(userFolder);
	console.log('Starting n8n');
	n8n = await startN8n({ userFolder, port, env: { WEBHOOK_URL } });

	const editor = await new EditorApi(`http://127.0.0.1:${port}`).signIn(login);
	const credential = standIn
		? await saveCredential(editor, 'BCTRL stand-in', standIn.credential)
		: await saveCredential(editor, 'BCTRL', {
				apiKey: BCTRL_API_KEY,
				baseUrl: BCTRL_BASE_URL || undefined,
			});
	const isFirstStart = (await editor.request('GET', '/workflows')).length === 0;
	const ids = await importExamples(editor, credential);
	// Later, the examples are the user's, who may have edited or unpublished them.
	if (standIn && isFirstStart) await demonstrate(editor, ids, standIn);

	console.log(`\nEditor:   ${editor.url}\nEmail:    ${login.email}\nPassword: ${login.password}`);
	if (standIn) {
		const { baseUrl, apiKey } = standIn.credential;
		console.log(`\nFor a credential of your own:\nBase URL: ${baseUrl}\nAPI Key:  ${apiKey}`);
	}
	console.log(`\nYour work is kept in ${userFolder}. Press Ctrl-C to stop.`);
	await n8n.exited;
	if (!isEnding) throw new Error(`n8n ended by itself:\n${n8n.log.slice(-2000)}`);
}

async function end(code: number): Promise<void> {
	isEnding = true;
	await n8n?.stop();
	process.exit(code);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => end(0));

main().catch(async (error: Error) => {
	console.error(error.message);
	await end(1);
});
