import { target } from '../../form/fields';
import { waitForm } from '../../form/waitFields';
import { requireDated } from '../../http/connection';
import { trimmed } from '../../parse/scalars';
import { pageAddress } from '../../parse/urls';
import { Problem, quote } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { browserField, browserRef, locateBrowser } from '../browser/locator';
import { BrowserUse } from '../browser/use';
import { readSpace } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { readInput } from './input';
import { inputFields } from './inputForm';
import { callItem } from './output';
import { invoke, pageInInput, type PageInvocation } from './page';
import { needsBrowser } from './pageTools';
import { calls } from './routes';

const pageUrlField = target('Page URL', 'pageUrl', {
	placeholder: 'e.g. https://example.com/prices',
	description:
		"A page to open first. Without the option 'Browser', each item gets a temporary browser of its own.",
});

const pageIdField = target('Page ID', 'pageId', {
	description: "The page to act on, if the item no longer has the 'page' of an earlier Call",
});

const waitOptions = waitForm('call', { waits: true, seconds: calls.usualTimeoutSeconds });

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
	concurrency: 1,
	plan: eachItem(async (item) => {
		const { values, json, binary, client, context } = item;
		const { options } = values;
		const ref = options.optional(browserOption, browserRef);
		const pageUrl = options.optional(pageUrlField, pageAddress);
		const pageId = options.optional(pageIdField, trimmed);
		const wait = waitOptions.read(values);
		requireDated(client.version, 'more than managing tools');
		const browser = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		const tool = await readTool(values, client);
		const definition = await toolReader(client).get(tool);
		const input = readInput(values, json, definition);
		const space = browser ? browser.space : pageUrl && (await readSpace(values, client));
		const browserId = browser?.ref;
		const invocation = { tool, definition, input, wait, space, browserId, pageUrl, pageId };
		checkPage(invocation);
		// From here on, other executions do not stop the browser.
		if (browserId) BrowserUse.of(item, browserId);
		return {
			changes: browserId,
			sends: [tool, input, browserId, pageUrl ?? pageId],
			run: async (progress) =>
				callItem(context, await invoke(item, { ...invocation, item: json }, progress), binary),
		};
	}),
};

function checkPage(invocation: PageInvocation): void {
	const { definition, browserId, pageUrl, pageId, wait } = invocation;
	if (new Set([pageUrl, pageId, pageInInput(invocation)].filter(Boolean)).size > 1) {
		throw new Problem(
			"More than one of 'Page URL', 'Page ID' and the input's pageId is set",
			"Keep 'Page URL' to open a new page, or one ID to stay on an open one",
		);
	}
	if (!browserId && !pageUrl && (pageId ?? needsBrowser(definition))) {
		throw new Problem(
			`${pageId ? "'Page ID'" : `The tool ${quote(definition.name)}`} needs a browser, and has none`,
			pageId
				? "Add the option 'Browser', here and in the Call that opens the page"
				: "Add the option 'Page URL' to open a page in a temporary browser, or the option 'Browser' to use one that is running",
		);
	}
	// An item that ended before its call would lose its page to the next item, or lose its browser.
	if (pageUrl && (!wait || wait.onQuestion === 'return')) {
		throw new Problem(
			"'Page URL' works only when the node waits for the end of the call",
			"Remove the options 'Wait for Result' and 'On Question'. Or use Browser > Start, and open the page with the tool browser.pages.open",
		);
	}
}
