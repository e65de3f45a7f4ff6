import { isSafeObjectProperty } from 'n8n-workflow';
import type { IDataObject } from 'n8n-workflow';

import { isObject } from '../json';

const LOOKUP = /^\{\{ *\$json((?:\.[A-Za-z_]\w*|\['[\w -]+'\]|\["[\w -]+"\])*) *\}\}$/;

/** n8n's engine mishandles a field that is named like a member of every object, such as "toString". */
const isInherited = (key: string): boolean => key in Object.prototype;

const mayBeLookedUp = (key: string): boolean =>
	isSafeObjectProperty(key) && !isInherited(key) && !/^(__|constructor)/.test(key);

/**
 * Resolves an expression that only names a field of the item, as dragging one into a parameter makes.
 * n8n's sandbox takes about a quarter of a request's time for each.
 * Gives undefined for anything else, which is left to n8n.
 */
export function plainLookup(expression: string, item: IDataObject): unknown {
	const path = LOOKUP.exec(expression)?.[1];
	if (path === undefined) return undefined;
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
