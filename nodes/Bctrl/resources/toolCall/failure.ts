import type { Client } from '../../http/client';
import { isObject } from '../../json';
import { Problem } from '../../problem';
import { defaultSpaceId } from '../space/locator';
import { toolReader } from '../tool/reader';
import { isBuiltIn, type Tool } from '../tool/types';
import type { CallOutcome } from './output';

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
