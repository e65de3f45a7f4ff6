import { byId, byName, callWithJson, HOOK_URL } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { operations } from '../../nodes/Bctrl/operations';
import { stored } from './binary';
import { setUp } from './engine';

/** Every operation of the node, by a name such as "tool.create". */
export const OPERATIONS = new Map(
	operations.map((operation) => [`${operation.resource}.${operation.entry.value}`, operation]),
);

const definition = { name: 'crm.new', url: HOOK_URL, dryRun: false };
const tool = byName('crm.lookup');
const agent = byName('helper');
const pageUrl = 'https://example.com/page';

/** Valid forms for each operation: one for each way in which it can start something. */
const FORMS: Record<string, (ids: Json) => Json[]> = {
	'agent.delete': () => [{ agent }],
	'agent.getAll': () => [{}],
	'agent.getVersions': () => [{ agent }],
	'agent.promote': () => [{ agent, version: 1 }],
	'agent.setTools': () => [{ agent, tools: ['crm.lookup'] }],
	'agent.upsert': () => [{ name: 'new', model: byId('maker/large') }],
	'browser.getAll': () => [{}],
	'browser.start': () => [{}, { browser: byName('={{ $json.saved }}') }, { stopWhenDone: false }],
	'browser.stop': () => [{ browser: byName('checkout') }],
	'file.delete': ({ file }) => [{ fileId: byId(file) }],
	'file.download': ({ file }) => [{ fileId: byId(file) }],
	'file.getAll': () => [{}],
	'file.upload': () => [{}],
	'secret.delete': () => [{ path: 'webhooks/crm' }],
	'secret.getAll': () => [{}],
	'secret.upsert': () => [{ path: 'new/key', value: 'hush' }],
	'space.delete': () => [{ space: byName('staging') }],
	'space.getAll': () => [{}],
	'space.getOrCreate': () => [{ name: 'New' }],
	'subaccount.archive': () => [{ subaccount: byId('acme') }],
	'subaccount.getAll': () => [{}],
	'subaccount.getOrCreate': () => [{ name: 'New' }],
	'task.cancel': ({ task }) => [{ taskId: byId(task) }],
	'task.get': ({ task }) => [{ taskId: byId(task) }],
	'task.getAll': () => [{}],
	'task.respond': ({ task, questionId }) => [{ taskId: byId(task), questionId, answer: 'true' }],
	'task.run': () =>
		[{}, { options: { wait: false } }].map((more) => ({ agent, instruction: 'Go', ...more })),
	'tool.call': () =>
		[{}, { wait: false }, { pageUrl }, { pageUrl, browser: byName('checkout') }].map((options) =>
			callWithJson('crm.lookup', { inputJson: '{}', options }),
		),
	'tool.create': () => [definition],
	'tool.delete': () => [{ tool }],
	'tool.export': () => [{}],
	'tool.get': () => [{ tool }],
	'tool.getAll': () => [{}],
	'tool.sync': () => [{ ...definition, name: "={{ 'crm.new' }}" }],
	'tool.update': () => [{ tool, updateFields: { description: 'New' } }],
	'tool.upsert': () => [definition],
	'toolCall.cancel': ({ call }) => [{ toolCallId: call }],
	'toolCall.get': ({ call }) => [{ toolCallId: call }],
	'toolCall.getAll': () => [{}],
	'toolCall.respond': ({ call }) => [{ toolCallId: call, answer: 'true' }],
};

export function formsOf(name: string, ids: Json = {}): Json[] {
	if (!FORMS[name]) throw new Error(`Add a form for ${name} to test/support/samples.ts`);
	const [resource, operation] = name.split('.');
	return FORMS[name](ids).map((form) => ({ ...form, resource, operation }));
}

/** A stand-in that holds one of everything, the operation's forms for it, and a file for an item. */
export async function setUpFor(name: string) {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	api.calls.behaviours.set('crm.lookup', () => 'Done');
	api.agents.create('helper', api.space());
	api.tasks.behaviours.set('helper', ({ ask }) => ask('Go?'));
	const options = { onQuestion: 'return' };
	const ask = callWithJson('human.request', { inputJson: '{"prompt":"Go?"}', options });
	const [{ call }] = await engine.output(ask);
	const [{ task }] = await engine.output({ ...formsOf('task.run')[0], options });
	api.tasks.behaviours.set('helper', () => 'Done');
	const file = api.files.add({ filename: 'a.txt', bytes: Buffer.from('A') }, api.space());

	api.requests = [];
	const forms = formsOf(name, {
		call: call.id,
		task: task.id,
		questionId: task.inputRequest.id,
		file: file.id,
	});
	return { api, engine, forms, files: { data: await stored('A') } };
}
