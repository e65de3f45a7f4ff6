import type { IDataObject, INodeExecutionData } from 'n8n-workflow';

import { isObject, objectOf } from '../../json';
import { remembered } from '../../memo';
import { isBlank, quote } from '../../parse/scalars';
import { Problem, unlessThrown } from '../../problem';
import type { Asker } from '../../run/asker';
import { nodesBefore } from '../../run/earlierNodes';
import type { RunContext } from '../../run/execution';
import type { Connected } from '../../run/started';
import { isBuiltIn } from '../tool/types';
import type { Invocation } from './invoke';
import { openPages } from './openPages';
import { needsPage, takesPageId } from './pageTools';

/** The page of a call: one to open, one that is open, or neither if the execution knows of none. */
export interface PageChoice {
	url?: string;
	id?: string;
	space?: string;
	asker?: Asker;
	/** The browser lasts for this call alone. */
	hasOwnBrowser?: boolean;
}

/** The page that a Call gave, or failed on. Other services' items have a `page` too, with more in it. */
export function carriedPage({ page, error, details }: IDataObject): string | undefined {
	const { pageId } = objectOf(error && details);
	if (typeof pageId === 'string') return pageId;
	const isOurs = isObject(page) && Object.keys(page).length === 1;
	return isOurs && typeof page.id === 'string' ? page.id : undefined;
}

/** The page that a built-in tool's own input names. */
export const namedPage = ({ definition, input }: Invocation): string | undefined =>
	definition && isBuiltIn(definition) && takesPageId(definition) && !isBlank(input.pageId)
		? String(input.pageId)
		: undefined;

/** Completes what the form says with the item's own page. Throws where several may be meant. */
export function pageFor(
	owner: Connected,
	invocation: Invocation & { runtimeId: string },
	choice: PageChoice & { asker: Asker },
): PageChoice {
	const { runtimeId, definition } = invocation;
	const named = namedPage(invocation);
	if (named && (choice.url ?? (choice.id ?? named) !== named)) {
		throw new Problem(
			`The input's pageId is ${quote(named)}, and '${choice.url ? 'Page URL' : 'Page ID'}' names another page`,
			'Remove one of the two',
		);
	}
	// From here on the execution counts as a user of the browser, which others will not stop.
	openPages(owner, runtimeId);
	if (choice.url ?? choice.id ?? named) return { ...choice, id: choice.id ?? named };
	const find = (): string | undefined => pageOfItem(owner, runtimeId, choice.asker);
	return {
		...choice,
		id: !definition || needsPage(definition) ? find() : unlessThrown(find),
	};
}

export const unclearPage = (why: string, asker?: Asker): Problem =>
	new Problem(
		`It is not clear which page is meant, as ${why}`,
		asker?.isAgent
			? 'Open the page first, or give the ID of a page that you have opened as "pageId"'
			: "Add the option 'Page ID', and drag in the page's ID from the output of the Call that opened it. Or add 'Page URL' to open a new one",
	);

function pageOfItem(owner: Connected, browserId: string, asker: Asker): string | undefined {
	const { byItem, opened, claimed } = openPages(owner, browserId);
	const own = asker.isAgent ? byItem.get(asker.key) : undefined;
	if (own) return own.id;

	const earlier = earlierPages(owner.context, asker);
	const json = asker.index === undefined ? {} : asker.items[asker.index].json;
	const carried = carriedPage(json);
	const itsBrowser = carried && (browserIn(json) ?? earlier.browserOf.get(carried) ?? browserId);
	const claim = (id: string): string => {
		claimed.add(`${asker.node}/${id}`);
		return id;
	};
	if (carried && itsBrowser === browserId) return claim(carried);

	const givers = earlier.inBrowser.get(browserId) ?? new Map<string, string>();
	const [only, ...more] = new Set([...givers.keys(), ...[...byItem.values()].map(({ id }) => id)]);
	if (more.length > 0) {
		throw unclearPage("the item has no 'page' in this browser, where several are open", asker);
	}
	if (!only && earlier.failedOpener) {
		throw unclearPage(`the Call ${quote(earlier.failedOpener)} has failed to give one`, asker);
	}
	if (!only) return undefined;

	const giver = givers.get(only);
	const ancestor = giver && !asker.isAgent ? ancestorOf(owner.context, asker, giver) : undefined;
	if (ancestor && carriedPage(ancestor) === only) return claim(only);
	const isWithSibling =
		asker.index !== undefined &&
		(earlier.carriedByItems.has(only) || claimed.has(`${asker.node}/${only}`));
	const isOpenedForSibling =
		asker.isAgent &&
		!giver &&
		opened.has(only) &&
		[...byItem.values()].some(({ node }) => node === asker.node);
	if (!ancestor && !isWithSibling && !isOpenedForSibling) return only;
	throw unclearPage("the one that is open is another item's", asker);
}

const browserIn = ({ call }: IDataObject): string | undefined =>
	isObject(call) && typeof call.runtimeId === 'string' ? call.runtimeId : undefined;

/** The item of an earlier node that this one comes from, if n8n can trace it. */
const ancestorOf = (
	context: RunContext,
	{ index = 0 }: Asker,
	node: string,
): IDataObject | undefined =>
	unlessThrown(() => context.getWorkflowDataProxy(index).$(node).item.json as IDataObject);

interface EarlierPages {
	browserOf: Map<string, string>;
	/** By browser, each page with a node that gave it. */
	inBrowser: Map<string, Map<string, string>>;
	carriedByItems: Set<string | undefined>;
	/** A Call that was to open pages in a chosen browser, and gave none for some item. */
	failedOpener?: string;
}

const known = new WeakMap<Asker['items'], EarlierPages>();

const earlierPages = (context: RunContext, asker: Asker): EarlierPages =>
	remembered(known, asker.items, () => readEarlierPages(context, asker));

/** From the output of earlier Calls, which outlasts a Wait, a retry and a step in the editor. */
function readEarlierPages(context: RunContext, { node, items }: Asker): EarlierPages {
	const carriedByItems = new Set(items.map(({ json }) => carriedPage(json)));
	const pages: EarlierPages = { browserOf: new Map(), inBrowser: new Map(), carriedByItems };
	for (const { name, type, parameters, disabled } of nodesBefore(context, node)) {
		const read = (): INodeExecutionData[] => context.getWorkflowDataProxy(0).$(name).all();
		const output = type.endsWith('.bctrl') && !disabled && unlessThrown(read);
		if (!output) continue;
		const { pageUrl, browser } = objectOf(parameters?.options);
		const hasFailed = output.length === 0 || output.some(({ json }) => 'error' in json);
		if (pageUrl && browser && hasFailed) pages.failedOpener = name;
		for (const { json } of output) {
			const [id, browserId] = [carriedPage(json), browserIn(json)];
			if (!id || !browserId) continue;
			pages.browserOf.set(id, browserId);
			remembered(pages.inBrowser, browserId, () => new Map()).set(id, name);
		}
	}
	return pages;
}
