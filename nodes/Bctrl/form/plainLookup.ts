import { isSafeObjectProperty } from 'n8n-workflow';
import type { IDataObject } from 'n8n-workflow';

import { isObject } from '../json';

const LOOKUP = /\{\{ *\$json((?:\.[A-Za-z_]\w*|\['[\w -]+'\]|\["[\w -]+"\])*) *\}\}/;

/** n8n refuses any expression that holds this, even outside the braces. */
const REFUSED_TEXT = /\.\s*constructor/;

/**
 * Resolves an expression that only names fields of the item, as dragging them into a parameter makes.
 * n8n's sandbox takes about a quarter of a request's time for each.
 * Gives undefined for anything else, which is left to n8n.
 */
export function plainLookup(expression: unknown, item: IDataObject): unknown {
	if (typeof expression !== 'string' || REFUSED_TEXT.test(expression)) return undefined;
	// The even entries are the text around the lookups, and the odd ones are their paths.
	const parts = expression.slice(1).split(LOOKUP);
	if (parts.length === 3 && parts[0] === '' && parts[2] === '') return follow(parts[1], item);

	const pieces = parts.map((part, at) => (at % 2 ? follow(part, item) : plainText(part)));
	return pieces.every((piece) => typeof piece === 'string') ? pieces.join('') : undefined;
}

const plainText = (text: string): string | undefined => (/[{\\]/.test(text) ? undefined : text);

/** n8n's engine mishandles a field that is named like a member of every object, such as "toString". */
const isInherited = (key: string): boolean => key in Object.prototype;

const mayBeLookedUp = (key: string): boolean =>
	isSafeObjectProperty(key) && !isInherited(key) && !key.startsWith('__');

function follow(path: string, item: IDataObject): unknown {
	let value: unknown = item;
	for (const key of path.match(/[\w -]+/g) ?? []) {
		value =
			isObject(value) && mayBeLookedUp(key) && Object.hasOwn(value, key) ? value[key] : undefined;
	}
	return hasInheritedKey(value) ? undefined : value;
}

function hasInheritedKey(root: unknown): boolean {
	// A set, so that an object that holds itself is looked at once.
	const values = new Set([root]);
	for (const value of values) {
		if (typeof value !== 'object' || value === null) continue;
		for (const [key, child] of Object.entries(value)) {
			if (isInherited(key)) return true;
			if (typeof child === 'object') values.add(child);
		}
	}
	return false;
}
