// An expression that only names a field of an item, as dragging one into a parameter makes.
import { isSafeObjectProperty, type IDataObject } from 'n8n-workflow';

import { isObject } from '../json';

const LOOKUP =
	/^\{\{ *(\$json|\$\('[^'\\]+'\)\.item\.json)((?:\.[A-Za-z_]\w*|\['[\p{L}\w -]+'\]|\["[\p{L}\w -]+"\])*) *\}\}$/u;

export interface Lookup {
	/** The expression for the item: this node's, or an earlier one's. */
	item: string;
	keys: string[];
}

export function asLookup(code: string): Lookup | undefined {
	const [, item, path] = LOOKUP.exec(code) ?? [];
	return item ? { item, keys: path.match(/[\p{L}\w -]+/gu) ?? [] } : undefined;
}

/** n8n's engine mishandles a field that is named like a member of every object, such as "toString". */
const isInherited = (key: string): boolean => key in Object.prototype;

const mayBeLookedUp = (key: string): boolean =>
	isSafeObjectProperty(key) && !isInherited(key) && !/^(__|constructor)/.test(key);

/** Spares n8n's sandbox, which takes about a quarter of a request's time. Undefined leaves it to n8n. */
export function plainLookup(lookup: Lookup | undefined, json: IDataObject): unknown {
	if (lookup?.item !== '$json') return undefined;
	let value: unknown = json;
	for (const key of lookup.keys) {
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
