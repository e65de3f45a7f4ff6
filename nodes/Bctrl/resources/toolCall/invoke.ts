import type { JsonObject } from 'n8n-workflow';

import type { Wait } from '../../form/waitFields';
import type { Client } from '../../http/client';
import { isObject } from '../../json';
import { adding, Problem } from '../../problem';
import type { Caller } from '../../run/execution';
import type { Progress } from '../../run/progress';
import type { Address } from '../../run/reference';
import { Started } from '../../run/started';
import { firstPoll } from '../../run/waiting';
import { isText } from '../../schema/shape';
import { defaultSpaceId } from '../space/locator';
import { toolReader } from '../tool/reader';
import { isBuiltIn, toolPath } from '../tool/routes';
import type { CallOutcome } from './output';
import { calls, readResult, type ToolCall } from './routes';

export interface Invocation {
	tool: Address;
	input: JsonObject;
	browserId?: string;
	/** Undefined to return as soon as the call has started. */
	wait?: Wait;
	/** What to do when the time is up, if not the usual advice. */
	timeoutHint?: string;
	/** A retry makes this call again, however it ends. */
	isRepeatable?: boolean;
}

/** Calls a tool at most once for this progress, and throws unless the call went well or goes on. */
export async function invokeTool(
	caller: Caller,
	{ tool, input, browserId, wait, timeoutHint = calls.timeoutHint, isRepeatable }: Invocation,
	progress: Progress,
): Promise<CallOutcome> {
	const { space, ref } = tool;
	const [path, body] = [`${toolPath(ref)}/calls`, { input, runtimeId: browserId }];
	const request = { method: 'POST', path, space, query: firstPoll(wait), body } as const;
	const started = Started.for(progress, caller, { ...calls, timeoutHint, request });
	const call = await started.run(caller.client, wait).catch(explainRefusal(browserId));

	if (call.status === 'unknown') progress.unconfirmed = 'unknown';
	if (mayStartAgain(call)) progress.resultId = undefined;
	calls.assertNotFailed(call, isRepeatable ? '' : failureHint(call));
	return outcomeOf(caller.client, call, true, space);
}

const mayStartAgain = ({ status, error }: ToolCall) =>
	status === 'failed' && error?.retryable === true;

function failureHint(call: ToolCall): string {
	// These are n8n's words for a request that reached no workflow.
	if (/The requested webhook .+ is not registered/.test(call.error?.message ?? '')) {
		return 'The n8n workflow behind this tool did not run. Publish it, or for a test copy select Execute workflow there. Then start a new execution here';
	}
	return mayStartAgain(call)
		? 'BCTRL marks it as safe to start again, which a retry of this execution does'
		: 'It may have taken effect, so a retry does not start it again';
}

/** Reads the result. Some built-in tools succeed as a call, and say there that they could not do the job. */
export async function outcomeOf(
	client: Client,
	call: ToolCall,
	mustSucceed: boolean,
	space?: string,
): Promise<CallOutcome> {
	if (call.status !== 'succeeded' || !call.resultAvailable) return { call };
	const facts = { callId: call.id };
	const unread = adding('The call itself succeeded, but its result could not be read', facts);
	const result = await readResult(client, { space, ref: call.id }).catch(unread);
	if (!mustSucceed || !isObject(result) || result.success !== false) return { call, result };
	// There was nothing to solve, so the way is clear.
	if (call.tool === 'captcha.solve' && result.reason === 'no_captcha') return { call, result };

	const name = { space: space ?? (await defaultSpaceId(client)), ref: call.tool, isName: true };
	const tool = await toolReader(client).findAny(name).catch(unread);
	if (!tool || !isBuiltIn(tool)) return { call, result };
	const reason = [result.message, result.error, result.reason].filter(isText).find(Boolean);
	throw new Problem(
		`The tool "${call.tool}" did not succeed${reason ? `: ${reason}` : ''}`,
		'It may have done part of the job, so a retry does not start it again. Tool Call > Get, without waiting, gives its whole result',
		facts,
	);
}

const BROWSER_GONE =
	/^(browser\.not_(found|running)|runtime\.not_found|(runtime|run)\.not_active|tool\.(run_not_active|runtime_unavailable))$/;

/** A call was refused, or failed, as its browser is deleted or stopped. */
export const isBrowserGone = (error: unknown): boolean =>
	BROWSER_GONE.test(Problem.from(error).facts.code ?? '');

const explainRefusal =
	(browserId?: string) =>
	(error: unknown): never => {
		if (!browserId || !isBrowserGone(error)) throw error;
		throw Problem.from(error).reworded(
			`The browser ${browserId} is not running in the Space`,
			"Put Browser > Start first, and run the workflow from its start. If it ran out of time, raise 'Timeout' there, or a saved browser's limit in BCTRL",
		);
	};
