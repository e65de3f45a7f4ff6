import { aiNode, attach } from './agents';
import type { Json } from './stand-in/state';
import { builtIn, chain, node } from './workflows';

export const onPublishing = () =>
	builtIn('Start', 'n8nTrigger', 1, { events: ['activate', 'update', 'init'] });

export const toolServer = (parameters: Json) => node('Server', 'bctrlToolServer', parameters);

export const withTools = (workflow: Json, tools: Json[], user = 'Server'): Json =>
	tools.reduce((whole, tool) => attach(whole, tool, 'ai_tool', user), workflow);

/** A workflow that serves these tool nodes under a namespace. */
export const serving = (namespace: string, tools: Json[], ...after: Json[]): Json =>
	withTools(chain(onPublishing(), toolServer({ namespace }), ...after), tools);

export const codeTool = (name: string, jsCode: string, more: Json = {}) =>
	aiNode(name, 'toolCode', 1.3, { description: `About ${name}`, jsCode, ...more });

/** Gives `{ got }`, the text that it is called with, and needs no other server. */
export const echoTool = (name: string) =>
	builtIn(name, 'dateTimeTool', 2, {
		operation: 'formatDate',
		date: '2026-01-02',
		format: 'custom',
		customFormat: `={{ "'" + $fromAI('text', 'What to give back') + "'" }}`,
		outputFieldName: 'got',
	});
