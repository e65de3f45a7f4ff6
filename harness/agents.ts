import { randomUUID } from 'node:crypto';

import type { Json } from './stand-in/state';
import { chain } from './workflows';

export const aiNode = (name: string, type: string, typeVersion: number, parameters: Json) => ({
	id: randomUUID(),
	name,
	type: `@n8n/n8n-nodes-langchain.${type}`,
	typeVersion,
	parameters,
});

/** Connects a model or a tool to the node that uses it. */
export function attach(workflow: Json, subNode: Json, type: string, user: string): Json {
	workflow.nodes.push({ position: [workflow.nodes.length * 160, 240], ...subNode });
	workflow.connections[subNode.name] = { [type]: [[{ node: user, type, index: 0 }]] };
	return workflow;
}

/** After the nodes `before`, an AI Agent with one tool node. Its prompt is the item's `prompt`. */
export function agentWorkflow(version: number, before: Json[], tool: Json, openAiApi: Json): Json {
	const agent = aiNode('Agent', 'agent', version, {
		promptType: 'define',
		text: "={{ $json.prompt ?? 'Go' }}",
		options: { maxIterations: 30 },
	});
	const model = aiNode('Model', 'lmChatOpenAi', 1.2, {
		model: { __rl: true, mode: 'id', value: 'scripted' },
	});
	const workflow = chain(...before, agent);
	attach(workflow, { ...model, credentials: { openAiApi } }, 'ai_languageModel', 'Agent');
	return attach(workflow, tool, 'ai_tool', 'Agent');
}
