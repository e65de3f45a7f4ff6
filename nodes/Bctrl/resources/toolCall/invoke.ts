import type { JsonObject } from 'n8n-workflow';

import type { Wait } from '../../form/waitFields';
import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import type { ApiRequest } from '../../http/request';
import { isObject } from '../../json';
import { quote } from '../../parse/scalars';
import { isMissing, Problem } from '../../problem';
import type { Caller } from '../../run/execution';
import type { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import { Started, type Startable } from '../../run/started';
import { firstPoll } from '../../run/waiting';
import { noSuchBrowser, readWithLastRun } from '../browser/routes';
import { defaultSpaceId } from '../space/locator';
import { noSuchTool, toolReader } from '../tool/reader';
import { isBuiltIn, toolPath, type Tool } from '../tool/routes';
import { withResult, type CallOutcome } from './output';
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

/** Some built-in tools succeed as a call, and say in their result that they could not do the job. */
export async function assertNoFailureInResult(
	client: Client,
	space: string | undefined,
	{ call, result }: CallOutcome,
	known?: Tool,
): Promise<void> {
	if (!isObject(result) || result.success !== false) return;
	// There was nothing to solve, so the way is clear.
	if (call.tool === 'captcha.solve' && result.reason === 'no_captcha') return;
	const name = { space: space ?? (await defaultSpaceId(client)), ref: call.tool, isName: true };
	const tool = known ?? (await toolReader(client).findAny(name));
	if (!tool || !isBuiltIn(tool)) return;
	const reason = [result.message, result.error, result.reason].find(
		(each) => typeof each === 'string' && each !== '',
	);
	throw new Problem(
		`The tool "${call.tool}" did not succeed${reason ? `: ${reason}` : ''}`,
		'It may have done part of the job, so a retry does not start it again. Tool Call > Get, without waiting, gives its whole result',
		{ callId: call.id },
	);
}

const BROWSER_MISSING = /^(runtime|browser)\.not_found$/;
const BROWSER_ENDED =
	/^(browser\.not_running|(runtime|run)\.not_active|tool\.(run_not_active|runtime_unavailable))$/;

export const takesBrowser = ({ runtimeTypes }: Tool): boolean =>
	runtimeTypes?.includes('browser') ?? false;

/** BCTRL's own tests call code.execute with a browser and without. */
export const needsBrowser = (tool: Tool): boolean =>
	takesBrowser(tool) && tool.name !== 'code.execute';

export const noBrowser = ({ ref }: Pick<Reference, 'ref'>): Problem =>
	new Problem(
		`The tool ${quote(ref)} needs a browser, and has none`,
		"Add the option 'Page URL' to open a page in a temporary browser, or the option 'Browser' to use one that is running",
	);

/** A call was refused, or failed, as its browser is deleted or stopped. */
export const isBrowserGone = (error: unknown): boolean =>
	[BROWSER_MISSING, BROWSER_ENDED].some((code) => code.test(Problem.from(error).facts.code ?? ''));

/** For the start of a call. */
const explainRefusal =
	(tool: Reference, runtimeId?: string) =>
	async (problem: Problem, client: Client): Promise<never> => {
		const { code = '' } = problem.facts;
		if (code === 'idempotency.mismatch') {
			throw problem.with('Another retry of this execution has made this call. Look at that one');
		}
		if (runtimeId && BROWSER_MISSING.test(code)) return noSuchBrowser(runtimeId)(problem);
		if (runtimeId && BROWSER_ENDED.test(code)) {
			const address = { space: tool.space, ref: runtimeId };
			const browser = await readWithLastRun(client, address).catch(() => undefined);
			const reason = browser?.currentRun?.endReason;
			throw problem.reworded(
				`The browser ${runtimeId} is not running${reason ? `, as its last run has ended: ${reason}` : ''}`,
				`If it ran out of time, raise 'Timeout' in Browser > Start, or a saved browser's limit in BCTRL. If this workflow has not started it, put Browser > Start first`,
			);
		}
		if (code !== 'runtime.required' && !isMissing(problem)) throw problem;
		const { message, hint } = code === 'runtime.required' ? noBrowser(tool) : noSuchTool(tool);
		throw problem.reworded(message, hint);
	};
