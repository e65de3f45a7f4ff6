import type { JsonObject } from 'n8n-workflow';

import { perClient, type Client } from '../../http/client';
import { collect } from '../../http/pager';
import type { ApiRequest } from '../../http/request';
import { isObject } from '../../json';
import { remembered } from '../../memo';
import { hideToken, Problem } from '../../problem';
import type { Reference } from '../../run/reference';
import type { Progress } from '../../run/retryRecord';
import { startAndWait, type Waiting } from '../../run/waiting';
import { defaultSpaceId } from '../space/defaultSpace';
import { toolReader } from '../tool/reader';
import { toolPath } from '../tool/routes';
import { isBuiltIn, type Tool } from '../tool/types';
import { withResult, type CallOutcome } from './output';
import { explainRefusal } from './refusals';
import { callActivity, callList, isOver, isToolCall, type ToolCall } from './routes';

export interface Invocation {
	tool: Reference;
	input: JsonObject;
	/** The ID of the browser to act on. */
	runtimeId?: string;
	/** Undefined to return as soon as the call has started. */
	waiting?: Waiting;
	/** What to do when the time is up, if not the usual advice. */
	timeoutHint?: string;
	/** A retry makes this call again, however it ends. */
	isRepeatable?: boolean;
	/** The tool as it was read, which spares another read. */
	definition?: Tool;
}

/** Calls a tool at most once for this progress, and throws unless the call went well or goes on. */
export async function invokeTool(
	client: Client,
	invocation: Invocation,
	progress: Progress,
): Promise<CallOutcome> {
	const { tool, input, runtimeId, waiting, timeoutHint } = invocation;
	const { space } = tool;
	const activity = { ...callActivity(client, space), ...(timeoutHint && { timeoutHint }) };
	const start = async (settings: Partial<ApiRequest>): Promise<ToolCall> => {
		const path = `${toolPath(tool.ref)}/calls`;
		const request: ApiRequest = {
			...settings,
			method: 'POST',
			path,
			space,
			body: { input, runtimeId },
		};
		return await client.write(request, isToolCall, progress).catch(explainRefusal(tool, runtimeId));
	};
	const lastOldFailure = client.isRetry ? await newestFailure(client, space) : undefined;

	for (;;) {
		const waited = await startAndWait(client, activity, start, waiting, progress);
		const call = waited.current;
		if (mayStartAgain(call)) {
			progress.resultId = undefined;
			// An earlier retry of the same execution has used this key, and BCTRL gave its call back.
			if (lastOldFailure && isNoNewer(call, lastOldFailure)) continue;
		}
		if (isOver(call) && call.status !== 'succeeded') throw endedBadly(call, invocation);
		const outcome = await withResult(client, space, waited);
		await assertNoFailureInResult(client, invocation, outcome);
		return outcome;
	}
}

const mayStartAgain = ({ status, error }: ToolCall): boolean =>
	status === 'failed' && error?.retryable === true;

const newestFailures = perClient(() => new Map<string | undefined, Promise<ToolCall[]>>());

/** Read before this run starts a call, so that BCTRL's own clock tells the old calls from the new. */
async function newestFailure(client: Client, space?: string): Promise<ToolCall | undefined> {
	const read = async (): Promise<ToolCall[]> =>
		await collect(
			client,
			callList(space ?? (await defaultSpaceId(client)), { status: 'failed' }),
			1,
		);
	// Without it, the worst outcome is an old failure reported again.
	const [call] = await remembered(newestFailures(client), space, read).catch(() => []);
	return call;
}

const isNoNewer = (call: ToolCall, than: ToolCall): boolean =>
	call.id === than.id || Date.parse(call.createdAt) < Date.parse(than.createdAt);

function endedBadly(call: ToolCall, { isRepeatable }: Invocation): Problem {
	const { id, tool, status, error } = call;
	const reason = error?.message ? `: ${hideToken(error.message)}` : ', and BCTRL gave no reason';
	const retryHint = mayStartAgain(call)
		? 'BCTRL marks it as safe to start again, which a retry does'
		: 'It may have taken effect, so a retry does not start it again';
	return new Problem(
		`The call of "${tool}" ended as ${status}${reason}`,
		isRepeatable ? '' : retryHint,
		{ code: error?.code, callId: id },
	);
}

/** Some built-in tools succeed as a call, and say in their result that they could not do the job. */
async function assertNoFailureInResult(
	client: Client,
	{ tool, definition }: Invocation,
	{ call, result }: CallOutcome,
): Promise<void> {
	if (!isObject(result) || result.success !== false) return;
	if (!isBuiltIn(definition ?? (await toolReader(client).get(tool)))) return;
	const reason = [result.message, result.error, result.reason].find(
		(each) => typeof each === 'string' && each !== '',
	);
	throw new Problem(
		`The tool "${call.tool}" did not succeed${reason ? `: ${reason}` : ''}`,
		'It may have done part of the job, so a retry does not start it again. Tool Call > Get gives its whole result',
		{ callId: call.id },
	);
}
