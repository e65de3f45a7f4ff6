import { aiNode } from '../../harness/agents';
import { until } from '../../harness/n8n/service';
import { byId } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, post } from '../../harness/workflows';

export const mcpTool = (name: string, endpointUrl: string) =>
	aiNode(name, 'mcpClientTool', 1.4, { endpointUrl });

/** A published workflow with a BCTRL Tool Server. */
export class Served {
	id = '';
	private readonly seen = new Set<string>();

	constructor(private readonly n8n: TestN8n) {}

	/** Gives the run that publishing starts. */
	async publish(workflow: Json) {
		this.id = await this.n8n.publish(workflow);
		return await this.nextRun();
	}

	async republish(edit: (workflow: Json) => void) {
		await this.n8n.editor.editWorkflow(this.id, edit);
		await this.n8n.editor.publish(this.id);
		return await this.nextRun();
	}

	/** The newest execution in a mode, once there is one that has not been given yet. */
	async nextRun(mode = 'trigger') {
		const { editor } = this.n8n;
		const { id } = await until('a new execution', async () => {
			const newest = (await editor.executionsOf(this.id)).find((each) => each.mode === mode);
			return newest && !this.seen.has(newest.id) && newest;
		});
		this.seen.add(id);
		return await editor.finished(id);
	}

	tool(name: string, space = 'main'): Json {
		const { api } = this.n8n;
		return api.stored(name).find(({ tool }) => tool.spaceId === api.space(space))?.tool;
	}

	/** Calls a tool as BCTRL does, and gives the reply's status and body. */
	async call(name: string, input: Json = {}, space?: string) {
		const { status, data } = await post(this.tool(name, space).implementation.url, input);
		return [status, data];
	}
}

/** Publishes the steps as a sub-workflow that takes `n`, and gives the tool node that calls it. */
export async function subWorkflowTool(n8n: TestN8n, name: string, ...steps: Json[]) {
	const values = [{ name: 'n', type: 'number' }];
	const start = builtIn('In', 'executeWorkflowTrigger', 1.1, { workflowInputs: { values } });
	return aiNode(name, 'toolWorkflow', 2.2, {
		description: name,
		workflowId: byId(await n8n.publish(chain(start, ...steps))),
		workflowInputs: {
			mappingMode: 'defineBelow',
			value: { n: "={{ $fromAI('n', 'A number', 'number', 7) }}" },
			schema: [{ id: 'n', displayName: 'n', type: 'number' }],
		},
	});
}
