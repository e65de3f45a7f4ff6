import type { JsonObject } from 'n8n-workflow';

import type { Wait } from '../../form/waitFields';
import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import type { ApiRequest } from '../../http/request';
import type { Caller } from '../../run/execution';
import type { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import { Started, type Startable } from '../../run/started';
import { firstPoll } from '../../run/waiting';
import { defaultSpaceId } from '../space/locator';
import { toolPath } from '../tool/routes';
import type { Tool } from '../tool/types';
import { assertNoFailureInResult } from './failure';
import { withResult, type CallOutcome } from './output';
import { explainRefusal } from './refusals';
import { calls, type ToolCall } from './routes';

export interface Invocation {
	tool: Reference;
	input: JsonObject;
	/** The ID of the browser to act on. */
	runtimeId?: string;
	/** Undefined to return as soon as the call has started. */
	wait?: Wait;
	/** What to do when the time is up, if not the usual advice. */
	timeoutHint?: string;
	/** A retry makes this call again, however it ends. */
	isRepeatable?: boolean;
	/** The tool as it was read, which spares another read. */
	definition?: Tool;
}

export const callRequest = ({ tool, input, runtimeId, wait }: Invocation): ApiRequest => ({
	method: 'POST',
	path: `${toolPath(tool.ref)}/calls`,
	space: tool.space,
	query: firstPoll(wait),
	body: { input, runtimeId },
});

/** Calls a tool at most once for this progress, and throws unless the call went well or goes on. */
export async function invokeTool(
	caller: Caller,
	invocation: Invocation,
	progress: Progress,
): Promise<CallOutcome> {
	const { client } = caller;
	const { tool, runtimeId, wait, timeoutHint, isRepeatable } = invocation;
	const { space } = tool;
	const work: Startable<ToolCall> = {
		...calls.in(space),
		...(timeoutHint && { timeoutHint }),
		request: callRequest(invocation),
		explain: explainRefusal(tool, runtimeId),
	};
	const lastOldFailure = client.isRetry ? await client.once(newestFailure, space) : undefined;

	for (;;) {
		const waited = await Started.for(progress, caller, work).run(client, wait);
		const call = waited.current;
		if (call.status === 'unknown') progress.unconfirmed = 'unknown';
		if (mayStartAgain(call)) {
			progress.resultId = undefined;
			// An earlier retry of the same execution has used this key, and BCTRL gave its call back.
			if (lastOldFailure && isNoNewer(call, lastOldFailure)) continue;
		}
		calls.assertNotFailed(call, publishHint(call) ?? (isRepeatable ? '' : retryHint(call)));
		const outcome = await withResult(client, space, waited);
		await assertNoFailureInResult(client, space, outcome, invocation.definition);
		return outcome;
	}
}

const mayStartAgain = ({ status, error }: ToolCall): boolean =>
	status === 'failed' && error?.retryable === true;

/** Read before this run starts a call, so that BCTRL's own clock tells the old calls from the new. */
async function newestFailure(client: Client, space?: string): Promise<ToolCall | undefined> {
	const list = calls.list(space ?? (await defaultSpaceId(client)), { status: 'failed' });
	// Without it, the worst outcome is an old failure reported again.
	return (await collect(client, list, 1).catch(() => []))[0];
}

const isNoNewer = (call: ToolCall, than: ToolCall): boolean =>
	call.id === than.id || Date.parse(call.createdAt) < Date.parse(than.createdAt);

/** These are n8n's words for a request that reached no workflow. */
const publishHint = ({ error }: ToolCall): string | undefined =>
	/The requested webhook .+ is not registered/.test(error?.message ?? '')
		? 'The n8n workflow behind this tool did not run. Publish it, or for a test copy select Execute workflow there. Then start a new execution here'
		: undefined;

const retryHint = (call: ToolCall): string =>
	mayStartAgain(call)
		? 'BCTRL marks it as safe to start again, which a retry does'
		: 'It may have taken effect, so a retry does not start it again';
