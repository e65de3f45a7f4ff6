import type { Field, Values } from '../../form/values';
import { waitForm, type Wait } from '../../form/waitFields';
import { trimmed } from '../../parse/scalars';
import { pageAddress } from '../../parse/urls';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { browserField, browserRef, locateBrowser } from '../browser/locator';
import { BrowserUse } from '../browser/use';
import { readSpace } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/routes';
import { readInput } from './input';
import { inputFields } from './inputForm';
import { invokeTool, needsBrowser, noBrowser } from './invoke';
import { callItem, type CallOutcome } from './output';
import {
	checkPage,
	invokeInBrowser,
	invokeInOwnBrowser,
	pageOf,
	type PageInvocation,
} from './page';
import { calls } from './routes';

const pageUrlField: Field = {
	displayName: 'Page URL',
	name: 'pageUrl',
	type: 'string',
	kind: 'target',
	default: '',
	placeholder: 'e.g. https://example.com/prices',
	description:
		"A page to open first. Without the option 'Browser', each item gets a temporary browser of its own.",
};

const pageIdField: Field = {
	displayName: 'Page ID',
	name: 'pageId',
	type: 'string',
	kind: 'target',
	default: '',
	description:
		"An open page to act on, found under 'page' in the output of an earlier Call. Needed only if the incoming item no longer has that field.",
};

function readPageOptions(options: Values, hasBrowser: boolean): { url?: string; id?: string } {
	const url = options.optional(pageUrlField, pageAddress);
	const id = options.optional(pageIdField, trimmed);
	if (id && url) {
		throw new Problem(
			"'Page URL' and 'Page ID' are both set",
			"Keep 'Page URL' to open a new page, or 'Page ID' to stay on an open one",
		);
	}
	if (id && !hasBrowser) {
		throw new Problem(
			"'Page ID' is set, and 'Browser' is not",
			"Add the option 'Browser', here and in the Call that opens the page",
		);
	}
	return { url, id };
}

const waitOptions = waitForm('call', { waits: true, seconds: calls.traits.usualTimeoutSeconds });

const browserOption = browserField(
	'A running browser for the tool to act on, such as one from Browser > Start',
);

export const call: Operation = {
	resource: 'tool',
	entry: {
		name: 'Call',
		value: 'call',
		action: 'Call tool',
		description: 'Run a custom or built-in tool and get its result',
	},
	fields: [toolField, ...inputFields],
	options: [browserOption, pageIdField, pageUrlField, ...waitOptions.fields],
	showsQuestionLink: true,
	// Calls cost money and often share one browser.
	concurrency: { usual: 1, most: 1000 },
	plan: eachItem(async (item) => {
		const { values, json, binary, client, context } = item;
		const { options } = values;
		const ref = options.optional(browserOption, browserRef);
		const { url, id } = readPageOptions(options, ref !== undefined);
		const wait = waitOptions.read(item);
		const browser = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		const tool = await readTool(values, client);
		const reader = toolReader(client);
		const getTool = async (): Promise<Tool> => await reader.get(tool);
		const input = await readInput(values, json, getTool);

		// When all items are alike, BCTRL's refusal of the first comes before any write, and saves a read.
		const mayDiffer =
			values.isDynamic(toolField) ||
			options.isDynamic(pageUrlField) ||
			options.isDynamic(browserOption);
		const readsTool = browser !== undefined || url !== undefined || mayDiffer;
		if (readsTool) reader.want(tool);
		const work = { changes: browser?.ref, sends: [tool, input, browser?.ref, url ?? id] };
		const output = async (outcome: CallOutcome) => await callItem(context, outcome, binary);

		if (!url && !browser) {
			return {
				...work,
				async precheck() {
					if (readsTool && needsBrowser(await getTool())) throw noBrowser(tool);
				},
				async run(progress) {
					const outcome = await invokeTool(item, { tool, input, wait }, progress);
					return await output({ ...outcome, page: pageOf(json) });
				},
			};
		}
		if (url) assertWaitsForEnd(wait);
		const space = browser ? browser.space : await readSpace(values, client);
		const invocation = async (): Promise<PageInvocation> => ({
			...{ tool, input, wait, space, pageUrl: url, pageId: id, item: json },
			definition: await getTool(),
		});
		return {
			...work,
			async precheck(progress) {
				checkPage(await invocation(), progress);
				// From here on, other executions do not stop the browser.
				if (browser) BrowserUse.of(item, browser.ref);
			},
			async run(progress) {
				const outcome = browser
					? invokeInBrowser(item, browser.ref, await invocation(), progress)
					: invokeInOwnBrowser(item, await invocation(), progress);
				return await output(await outcome);
			},
		};
	}),
};

/** An item that ended before its call would lose its page to the next item, or lose its browser. */
function assertWaitsForEnd(wait: Wait | undefined): void {
	if (wait && wait.onQuestion !== 'return') return;
	throw new Problem(
		"'Page URL' works only when the node waits for the end of the call",
		"Remove the options 'Wait for Result' and 'On Question'. Or use Browser > Start, and open the page with the tool browser.pages.open",
	);
}
