import type { Field, Values } from '../../form/values';
import { trimmed } from '../../parse/scalars';
import { pageAddress } from '../../parse/urls';
import { Problem } from '../../problem';

export const pageUrlField: Field = {
	displayName: 'Page URL',
	name: 'pageUrl',
	type: 'string',
	kind: 'target',
	default: '',
	placeholder: 'e.g. https://example.com/prices',
	description:
		"A page to open first. Without the option 'Browser', each item gets a temporary browser of its own.",
};

export const pageIdField: Field = {
	displayName: 'Page ID',
	name: 'pageId',
	type: 'string',
	kind: 'target',
	default: '',
	description:
		"An open page to act on, found under 'page' in the output of an earlier Call. Needed only if the incoming item no longer has that field.",
};

export function readPageOptions(
	options: Values,
	hasBrowser: boolean,
): { url?: string; id?: string } {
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
