import { randomBytes } from 'node:crypto';

import { byName, HOOK_URL } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node } from '../../harness/workflows';

const LONGEST_RUN_MS = 15 * 60_000;

interface Sent {
	body?: Json;
	headers?: Record<string, string>;
}

export interface Answer {
	statusCode: number;
	headers: Record<string, string>;
	body: Json;
}

/** The account that is checked, reached only through a real n8n with the built nodes and credential. */
export class Account {
	/** Starts every name that this run makes. */
	readonly prefix = `livecheck-${randomBytes(4).toString('hex')}`;

	private readonly removals: Array<{ what: string; remove: () => Promise<unknown> }> = [];
	private names = 0;

	constructor(
		readonly n8n: TestN8n,
		private readonly baseUrl: string,
		/** Where BCTRL reaches this machine, if it does. */
		readonly publicUrl?: string,
	) {}

	newName(): string {
		return `${this.prefix}.n${++this.names}`;
	}

	/** Runs a chain of nodes, and gives the last one's items or throws. Our node is given by its parameters alone. */
	async items(steps: Json[], input: Json[] = [{}]): Promise<Json[]> {
		const nodes = steps.map((step) => (step.typeVersion ? step : node('BCTRL', 'bctrl', step)));
		const pinData = { Start: input.map((json) => ({ json })) };
		const { editor } = this.n8n;
		const id = await this.n8n.add({ ...chain(manualTrigger(), ...nodes), pinData });
		const { error, runData } = await editor.finished(
			await editor.start(id, 'Start'),
			LONGEST_RUN_MS,
		);
		if (error) throw new Error(`${error.message} ${error.description ?? ''}`);
		return runData[nodes.at(-1).name][0].data.main[0] ?? [];
	}

	async node(parameters: Json, input?: Json[]): Promise<Json[]> {
		return (await this.items([parameters], input)).map(({ json }) => json);
	}

	/** For a request that the nodes would never send: n8n's HTTP Request node, with their credential. */
	async request(method: string, path: string, { body, headers }: Sent = {}): Promise<Answer> {
		const request = builtIn('HTTP', 'httpRequest', 4.2, {
			method,
			url: this.baseUrl + path,
			authentication: 'predefinedCredentialType',
			nodeCredentialType: 'bctrlApi',
			...(headers && {
				sendHeaders: true,
				specifyHeaders: 'json',
				jsonHeaders: JSON.stringify(headers),
			}),
			...(body && { sendBody: true, specifyBody: 'json', jsonBody: JSON.stringify(body) }),
			options: {
				redirect: { redirect: { followRedirects: false } },
				response: { response: { fullResponse: true, neverError: true, responseFormat: 'json' } },
			},
		});
		return (await this.node({ ...request, credentials: { bctrlApi: this.n8n.credential } }))[0];
	}

	/** A webhook tool that is never called. Like every tool under the prefix, it is removed at the end. */
	async newTool(form: Json = {}): Promise<Json> {
		return (
			await this.node({ operation: 'create', name: this.newName(), url: HOOK_URL, ...form })
		)[0];
	}

	removeLater(what: string, remove: () => Promise<unknown>): void {
		this.removals.push({ what, remove });
	}

	/** Something that is gone already is no failure. */
	async delete(path: string): Promise<void> {
		const { statusCode } = await this.request('DELETE', path);
		if (![200, 404].includes(statusCode)) throw new Error(`BCTRL answered ${statusCode}`);
	}

	deleteLater(path: string): void {
		this.removeLater(path, async () => await this.delete(path));
	}

	/** Gives a line for each thing that could not be removed. */
	async removeAll(): Promise<string[]> {
		const tools = {
			what: `the tools under ${this.prefix}`,
			remove: async () => await this.removeTools(),
		};
		const left: string[] = [];
		for (const { what, remove } of [...this.removals.splice(0).reverse(), tools]) {
			await remove().catch(({ message }: Error) =>
				left.push(`Could not remove ${what}: ${message}`),
			);
		}
		return left;
	}

	private async removeTools(): Promise<void> {
		const own = await this.node({
			operation: 'getAll',
			returnAll: true,
			filters: { nameContains: this.prefix },
		});
		const tool = byName('={{ $json.name }}');
		if (own.length > 0) await this.node({ operation: 'delete', tool }, own);
	}
}
