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

const model = { __rl: true, mode: 'id', value: 'scripted' };

/** Each provider's chat model node, and the type of its credential. */
export const CHAT_MODELS = {
	OpenAI: { type: 'lmChatOpenAi', version: 1.2, parameters: { model }, credential: 'openAiApi' },
	'OpenAI Responses': {
		type: 'lmChatOpenAi',
		version: 1.3,
		parameters: { model },
		credential: 'openAiApi',
	},
	Anthropic: {
		type: 'lmChatAnthropic',
		version: 1.6,
		parameters: { model },
		credential: 'anthropicApi',
	},
	Gemini: {
		type: 'lmChatGoogleGemini',
		version: 1,
		parameters: { modelName: 'models/scripted' },
		credential: 'googlePalmApi',
	},
};

/** After the nodes `before`, an AI Agent with one tool node. Its prompt is the item's `prompt`. */
export function agentWorkflow(
	version: number,
	before: Json[],
	tool: Json,
	credential: Json,
	chatModel: Json = CHAT_MODELS.OpenAI,
): Json {
	const agent = aiNode('Agent', 'agent', version, {
		promptType: 'define',
		text: "={{ $json.prompt ?? 'Go' }}",
		options: { maxIterations: 30 },
	});
	const modelNode = {
		...aiNode('Model', chatModel.type, chatModel.version, chatModel.parameters),
		credentials: { [chatModel.credential]: credential },
	};
	const workflow = attach(chain(...before, agent), modelNode, 'ai_languageModel', 'Agent');
	return attach(workflow, tool, 'ai_tool', 'Agent');
}
