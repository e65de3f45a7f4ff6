import type { JsonObject, JsonValue } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { isObject, listOf, objectOf } from '../../json';
import { Progress } from '../../run/progress';
import type { Connected } from '../../run/started';
import { waitFor, type Waited } from '../../run/waiting';
import { fieldsOf } from '../../schema/inputs';
import type { Tool } from '../tool/types';
import { callRequest, invokeTool, type Invocation } from './invoke';
import { takesBrowser } from './refusals';
import { calls, type ToolCall } from './routes';

/** The built-in tools that take a browser, and act on no page that is open in it. */
const WITHOUT_PAGE = /^(browser\.pages\.(open|list)$|(run|runtime)\.files\.)/;

export const needsPage = (tool: Tool): boolean =>
	takesBrowser(tool) && !WITHOUT_PAGE.test(tool.name);

/** A person who is handed the browser sees the page in front. */
export const usesPage = (tool: Tool): boolean => needsPage(tool) || tool.name === 'human.request';

export const hasPageIdField = (tool: Tool): boolean =>
	fieldsOf(objectOf(tool.inputSchema)).has('pageId');

/** A tool that takes no browser means something else by the name. */
export const takesPageId = (tool: Tool): boolean => takesBrowser(tool) && hasPageIdField(tool);

export type PageAction = 'open' | 'activate' | 'get' | 'list' | 'close';

/** The browser in which pages are opened, looked at and closed, and how long each may take. */
export interface PageScope extends Pick<Invocation, 'runtimeId' | 'wait' | 'timeoutHint'> {
	space?: string;
}

const USUAL_WAIT = { timeoutSeconds: 60 };

function invocationOf(scope: PageScope, action: PageAction, input: JsonObject): Invocation {
	const { space, runtimeId, wait = USUAL_WAIT, timeoutHint } = scope;
	const tool = { space, ref: `browser.pages.${action}`, isName: true };
	return { tool, input, runtimeId, wait, timeoutHint, isRepeatable: true };
}

/** Calls one of BCTRL's tools for pages, and gives its result. */
export async function callPageTool(
	owner: Connected,
	scope: PageScope,
	action: PageAction,
	input: JsonObject = {},
	progress = new Progress(),
): Promise<JsonValue | undefined> {
	return (await invokeTool(owner, invocationOf(scope, action, input), progress)).result;
}

/** For the end of an execution. The call is not in the register, where Stop would cancel it. */
export async function callForCleanUp(
	client: Client,
	scope: PageScope,
	action: PageAction,
	input: JsonObject = {},
): Promise<Waited<ToolCall>> {
	const invocation = invocationOf(scope, action, input);
	const accepted = await client.write(callRequest(invocation), calls.traits.isOne);
	const waited = await waitFor(client, calls.in(scope.space), accepted.id, USUAL_WAIT, accepted);
	calls.assertNotFailed(waited.current, '');
	return waited;
}

/** The pages in a result of browser.pages.list. */
export const pagesIn = (result: unknown): Array<{ id: string; url: string }> =>
	listOf(result)
		.filter(isObject)
		.map(({ id, url }) => ({ id: String(id), url: String(url) }));
