import type { INodeProperties } from 'n8n-workflow';

import type { Values } from '../../form/values';
import { waitForm, type Wait } from '../../form/waitFields';
import { httpUrl } from '../../parse/scalars';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { browserField, browserRef, locateBrowser } from '../browser/locator';
import { readSpace } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/types';
import { readInput } from './input';
import { inputFields } from './inputFields';
import { invokeTool } from './invoke';
import { callItem } from './output';
import { invokeOnPage } from './page';
import { needsBrowser, noBrowser } from './refusals';
import { calls } from './routes';

const waitOptions = waitForm('call', { waits: true, seconds: calls.traits.usualTimeoutSeconds });

const browserOption = browserField(
	'A running browser for the tool to act on, such as one from Browser > Start',
);

const pageUrl: INodeProperties = {
	displayName: 'Page URL',
	name: 'pageUrl',
	type: 'string',
	default: '',
	placeholder: 'e.g. https://example.com/prices',
	description:
		"A page to open first. Without the option 'Browser', each item gets a temporary browser of its own.",
};

export const call: Operation = {
	resource: 'tool',
	entry: {
		name: 'Call',
		value: 'call',
		action: 'Call tool',
		description: 'Run a custom or built-in tool and get its result',
	},
	fields: [toolField, ...inputFields],
	options: [browserOption, pageUrl, ...waitOptions.fields],
	showsQuestionLink: true,
	// Calls cost money and often share one browser.
	concurrency: { usual: 1, most: 1000 },
	plan: eachItem(async (item) => {
		const { values, json, binary, client, context } = item;
		const { options } = values;
		const wait = waitOptions.read(item);
		const ref = options.optional(browserOption, browserRef);
		const url = readPageUrl(options, ref !== undefined);
		const browser = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		const tool = await readTool(values, client);
		const getTool = async (): Promise<Tool> => await toolReader(client).get(tool);
		const input = await readInput(values, json, getTool);

		const invocation = { tool, input, runtimeId: browser?.ref, wait };
		const onPage = url && {
			...invocation,
			wait: untilTheEnd(wait),
			page: { url, space: await readSpace(values, client) },
		};
		// When all items are alike, BCTRL's refusal of the first comes before any write, and saves a read.
		const mayDiffer =
			values.isDynamic(toolField) || options.isDynamic(pageUrl) || options.isDynamic(browserOption);
		const checksForBrowser = mayDiffer && !url && !browser;
		if (checksForBrowser) toolReader(client).want(tool);
		return {
			changes: browser?.ref,
			wants: [tool, input, browser?.ref, url],
			async precheck() {
				if (checksForBrowser && needsBrowser(await getTool())) throw noBrowser(tool);
			},
			async run(progress) {
				const outcome = await (onPage
					? invokeOnPage(item, onPage, progress)
					: invokeTool(item, invocation, progress));
				return await callItem(context, outcome, binary);
			},
		};
	}),
};

function readPageUrl(options: Values, hasBrowser: boolean): string | undefined {
	const url = options.optional(pageUrl, httpUrl);
	if (url || !hasBrowser || !options.isDynamic(pageUrl)) return url;
	throw new Problem(
		"'Page URL' is empty, so the tool would act on whatever page the browser shows",
		'Fill in the address, or put a Filter before this node. To stay on an open page, use a Call without the option',
	);
}

/** An item that ended before its call would lose its page to the next item, or lose its browser. */
function untilTheEnd(wait: Wait | undefined): Wait {
	if (wait && wait.onQuestion !== 'return') return wait;
	throw new Problem(
		"'Page URL' works only when the node waits for the end of the call",
		"Remove the options 'Wait for Result' and 'On Question'. Or use Browser > Start, and open the page with the tool browser.pages.open",
	);
}
