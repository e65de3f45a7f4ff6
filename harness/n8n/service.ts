import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

/** Asks again until the answer is truthy. */
export async function until<T>(what: string, ask: () => T | Promise<T>, timeoutMs = 60_000) {
	for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await delay(100)) {
		const answer = await ask();
		if (answer) return answer as NonNullable<T>;
	}
	throw new Error(`Gave up waiting for ${what}`);
}

/** A server in a child process, with its log. */
export class Service {
	log = '';

	/** Resolves to the exit code. */
	readonly exited: Promise<unknown>;

	private readonly child: ChildProcess;

	constructor(command: string, args: string[], options: SpawnOptions) {
		this.child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
		for (const stream of [this.child.stdout, this.child.stderr]) {
			stream?.on('data', (chunk) => (this.log += chunk));
		}
		const endChild = () => this.child.kill();
		process.once('exit', endChild);
		this.exited = new Promise((resolve) => this.child.once('exit', resolve)).finally(() =>
			process.off('exit', endChild),
		);
	}

	get pid() {
		return this.child.pid;
	}

	async logs(text: string): Promise<this> {
		await until(
			`"${text}" in the log`,
			() => {
				if (this.child.exitCode !== null) throw new Error(`The server ended:\n${this.log}`);
				return this.log.includes(text);
			},
			180_000,
		);
		return this;
	}

	async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
		this.child.kill(signal);
		const force = setTimeout(() => this.child.kill('SIGKILL'), 15_000);
		await this.exited;
		clearTimeout(force);
	}
}
