import axios, { type AxiosInstance, type Method } from 'axios';
import { parse } from 'flatted';

import type { Json } from '../stand-in/state';
import { until } from './service';

export interface Login {
	email: string;
	password: string;
}

/** Drives n8n through the API that its editor uses. */
export class EditorApi {
	private readonly http: AxiosInstance;

	constructor(readonly url: string) {
		this.http = axios.create({ baseURL: `${url}/rest`, proxy: false, validateStatus: null });
	}

	/** Signs in, as the owner of a new installation if it has none. */
	async signIn({ email, password }: Login): Promise<this> {
		const { userManagement } = await this.request('GET', '/settings');
		const response = userManagement.showSetupOnFirstLoad
			? await this.http.post('/owner/setup', {
					email,
					password,
					firstName: 'Local',
					lastName: 'Owner',
				})
			: await this.http.post('/login', { emailOrLdapLoginId: email, password });
		if (response.status !== 200) throw new Error(`Could not sign in: ${response.data.message}`);
		this.http.defaults.headers.Cookie = response.headers['set-cookie']?.[0].split(';')[0] ?? '';
		return this;
	}

	async request(method: Method, url: string, data?: Json): Promise<Json> {
		const response = await this.http.request({ method, url, data });
		if (response.status < 300) return response.data.data;
		throw new Error(`${method} ${url} gave ${response.status}: ${JSON.stringify(response.data)}`);
	}

	/** Gets something from outside the REST API, such as an icon. */
	async fetch(path: string): Promise<Json> {
		return (await this.http.get(this.url + path)).data;
	}

	async addCredential(
		name: string,
		type: string,
		data: Json,
	): Promise<{ id: string; name: string }> {
		return { id: (await this.request('POST', '/credentials', { name, type, data })).id, name };
	}

	/** Saves a workflow, giving each BCTRL node the credential. */
	async addWorkflow(workflow: Json, bctrlApi: Json): Promise<string> {
		const nodes = workflow.nodes.map((node: Json) =>
			node.type.startsWith('n8n-nodes-bctrl.') ? { credentials: { bctrlApi }, ...node } : node,
		);
		// Saved as null, pinData makes the editor's second run of a step fail.
		return (await this.request('POST', '/workflows', { pinData: {}, ...workflow, nodes })).id;
	}

	async editWorkflow(id: string, edit: (workflow: Json) => void): Promise<void> {
		const workflow = await this.request('GET', `/workflows/${id}`);
		edit(workflow);
		const { nodes, connections, versionId } = workflow;
		await this.request('PATCH', `/workflows/${id}`, { nodes, connections, versionId });
	}

	/** Resolves once the triggers are live, and rejects with their message if they could not be. */
	async publish(id: string): Promise<void> {
		const { versionId } = await this.request('GET', `/workflows/${id}`);
		await this.request('POST', `/workflows/${id}/activate`, { versionId });
		const { status, triggers } = await this.publication(id);
		if (status !== 'published') {
			throw new Error(triggers.map(({ errorMessage }: Json) => errorMessage).join('\n') || status);
		}
	}

	async unpublish(id: string): Promise<void> {
		await this.request('POST', `/workflows/${id}/deactivate`, {});
		await this.publication(id);
	}

	/** Starts a workflow as the editor's button does, and gives the execution's ID, if it has one yet. */
	async start(id: string, trigger: string): Promise<string> {
		const body = { triggerToStartFrom: { name: trigger } };
		return (await this.request('POST', `/workflows/${id}/run`, body)).executionId;
	}

	async executionsOf(workflowId: string): Promise<Json[]> {
		const filter = encodeURIComponent(JSON.stringify({ workflowId }));
		return (await this.request('GET', `/executions?limit=100&filter=${filter}`)).results;
	}

	/** The ID of the workflow's nth execution, once n8n lists it. */
	async nthExecution(workflowId: string, count: number): Promise<string> {
		return await until(`execution number ${count}`, async () => {
			const executions = await this.executionsOf(workflowId);
			return executions.length === count && executions[0].id;
		});
	}

	async finished(executionId: string, timeoutMs?: number) {
		const execution = await until(
			`execution ${executionId}`,
			async () => {
				const current = await this.request('GET', `/executions/${executionId}`);
				return current && !['new', 'running'].includes(current.status) && current;
			},
			timeoutMs,
		);
		const { runData, error } = parse(execution.data).resultData;
		const itemsOf = (node: string): Json[] => runData[node].at(-1).data.main[0] ?? [];
		return {
			id: executionId,
			status: execution.status as string,
			saved: execution.data as string,
			error,
			runData,
			/** The JSON of the items that a node gave in its last run. */
			output: (node: string): Json[] => itemsOf(node).map(({ json }) => json),
			/** The binary data of those items. */
			files: (node: string): Json[] =>
				itemsOf(node).flatMap(({ binary = {} }) => Object.values(binary)),
		};
	}

	/** The bytes of an item's binary data, wherever n8n keeps them. */
	async contentOf({ id, data }: Json): Promise<Buffer> {
		if (!id) return Buffer.from(data, 'base64');
		const params = { id, action: 'download' };
		return (await this.http.get('/binary-data', { params, responseType: 'arraybuffer' })).data;
	}

	private async publication(id: string): Promise<Json> {
		return await until('the triggers', async () => {
			const state = await this.request('GET', `/workflows/${id}/publication-status`);
			return state.status !== 'in_progress' && state;
		});
	}
}
