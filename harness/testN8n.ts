import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';

import { EditorApi } from './n8n/api';
import { installN8n, installPackage, scratchFolder } from './n8n/install';
import { freePort, startN8n } from './n8n/server';
import type { Service } from './n8n/service';
import { StandIn } from './stand-in';
import type { Json } from './stand-in/state';
import { chain, manualTrigger, node } from './workflows';

export const LOGIN = { email: 'owner@example.com', password: 'Only-for-tests-1' };

interface Options {
	env?: NodeJS.ProcessEnv;
	install?: (userFolder: string) => void | Promise<void>;
	standIn?: Parameters<typeof StandIn.start>[0];
}

/** A real n8n in a folder of its own, with the packed package and a credential for a stand-in. */
export class TestN8n {
	readonly userFolder = scratchFolder();

	api!: StandIn;
	editor!: EditorApi;
	server!: Service;
	credential!: { id: string; name: string };
	port!: number;

	env?: NodeJS.ProcessEnv;

	async start({ env, install = installPackage, standIn }: Options = {}): Promise<this> {
		await install(this.userFolder);
		this.api = await StandIn.start(standIn);
		this.port = await freePort();
		this.env = env;
		await this.boot();
		this.credential = await this.editor.addCredential('Stand-in', 'bctrlApi', this.api.credential);
		return this;
	}

	async restart(env?: NodeJS.ProcessEnv): Promise<void> {
		await this.server.stop();
		this.env = { ...this.env, ...env };
		await this.boot();
	}

	async stop(): Promise<void> {
		await this.server?.stop();
		await this.api?.close();
		rmSync(this.userFolder, { recursive: true, force: true });
	}

	async add(workflow: Json): Promise<string> {
		return await this.editor.addWorkflow(workflow, this.credential);
	}

	async publish(workflow: Json): Promise<string> {
		const id = await this.add(workflow);
		await this.editor.publish(id);
		return id;
	}

	/** Runs a workflow from its trigger named Start. */
	async run(workflow: Json) {
		return await this.editor.finished(await this.editor.start(await this.add(workflow), 'Start'));
	}

	/** Runs one BCTRL node on these items. */
	async runNode(parameters: Json, items: Json[] = [{}], settings: Json = {}) {
		const workflow = chain(manualTrigger(), { ...node('BCTRL', 'bctrl', parameters), ...settings });
		return await this.run({ ...workflow, pinData: { Start: items.map((json) => ({ json })) } });
	}

	/** Wipes what a workflow's triggers remember. n8n has no API for that. */
	async loseStaticData(workflowId: string): Promise<void> {
		const script = `new (require('node:sqlite').DatabaseSync)('.n8n/database.sqlite', { timeout: 5000 })
			.prepare('update workflow_entity set staticData = null where id = ?').run(process.argv[1])`;
		execFileSync((await installN8n()).node, ['--no-warnings', '-e', script, workflowId], {
			cwd: this.userFolder,
		});
	}

	private async boot(): Promise<void> {
		this.server = await startN8n({ userFolder: this.userFolder, port: this.port, env: this.env });
		this.editor = await new EditorApi(`http://127.0.0.1:${this.port}`).signIn(LOGIN);
	}
}
