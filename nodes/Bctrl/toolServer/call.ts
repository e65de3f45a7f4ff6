import type { IExecuteFunctions, IWebhookFunctions } from 'n8n-workflow';

import { hashOf, isObject, objectOf } from '../json';
import { parseKeepingDigits } from '../longNumbers';
import { BoundedMap } from '../memo';
import { listed, Problem } from '../problem';
import { cancelPause, markFailed, onRunEnd, runStateOf } from '../run/internals';
import { isSameSecret, refuseUnauthorized } from '../triggers/secrets';
import {
	acceptCall,
	FAILED,
	failure,
	send,
	success,
	urlParameter,
} from '../triggers/tool/protocol';
import { attachedNodes, tokenMaker, toolsOf, type Target } from './attached';

export type Call = Target & { input: object };

/** The caller is told this. */
class Refusal extends Error {}

/** A sub-workflow's failure, which n8n neither throws nor logs. */
const ERROR_AS_TEXT = /^There was an error: /;

const hasFile = (item: unknown) => Object.keys(objectOf(objectOf(item).binary)).length > 0;

/** Reading the credential is slow, so it is kept for ten seconds. */
const recent = new BoundedMap<string, (target: Target) => string>(100);

export async function receiveCall(context: IWebhookFunctions) {
	const read = (name: string) => String(urlParameter(context, name));
	const json = { customer: read('customer'), spaceId: read('spaceId') };
	const target = { ...json, node: read('node'), tool: read('tool') };
	const key = hashOf([context.getNode(), Math.floor(Date.now() / 10_000)]);
	const tokenFor = recent.get(key) ?? (await tokenMaker(context));
	recent.set(key, tokenFor);
	if (!isSameSecret(read('token'), tokenFor(target))) return refuseUnauthorized(context);

	const accepted = acceptCall(context);
	const item = accepted.workflowData?.[0][0];
	if (item) Object.assign(item, { json, bctrlCall: { ...target, input: item.json } });
	return accepted;
}

/** Never throws, as Retry On Fail would repeat the tool, and On Error would run the later nodes. */
export async function answerCall(context: IExecuteFunctions, call: Call): Promise<void> {
	let error: Error | undefined;
	onRunEnd(context, {
		beforeSaving: (run) => error && markFailed(run, error, context.getExecuteData()),
		stopped: () => send(context, FAILED),
	});
	const reply = await runTool(context, call).then(success, (cause: unknown) => {
		error = Problem.from(cause).at(`'${call.node}'`).toNodeError(context.getNode());
		return cause instanceof Refusal ? failure(cause.message) : FAILED;
	});
	await send(context, reply);
}

async function runTool(context: IExecuteFunctions, call: Call): Promise<object> {
	const { node, input, customer, spaceId } = call;
	const isAttached = attachedNodes(context).includes(node);
	const outputs: unknown[] = [];
	const tools = isAttached ? await toolsOf(context, node, { customer, spaceId }, outputs) : [];
	const tool = tools.find(({ name }) => name === call.tool);
	if (!tool) throw new Refusal('The workflow no longer has this tool');

	const { error } = tool.schema.safeParse(input);
	const issues = error?.issues.map(({ path, message }) => [...path, message].join(': '));
	if (issues) throw new Refusal(`The input does not fit. ${listed(issues)}`);

	const result = await tool.invoke(input);
	if (cancelPause(context)) throw new Error('A tool cannot pause to wait');
	const text = typeof result === 'string' ? result : JSON.stringify(result ?? []);
	// Code and MCP Client Tool give their error as the result, and log it.
	const logged = runStateOf(context).resultData.runData[node]?.at(-1);
	if (logged?.error || ERROR_AS_TEXT.test(text)) throw logged?.error ?? new Error(text);
	if ([...outputs, logged?.data?.ai_tool].flat(2).some(hasFile)) {
		throw new Error('A tool cannot give a file');
	}

	const items = [parseKeepingDigits(text)].flat();
	if (!items.every(isObject)) return { text };
	return items.length === 1 ? items[0] : items;
}
