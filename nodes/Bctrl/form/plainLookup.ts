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

const mayBeLookedUp = (key: string) =>
	isSafeObjectProperty(key) && !(key in Object.prototype) && !/^(__|constructor)/.test(key);

/** Spares n8n's sandbox, which takes about a quarter of a request's time. Undefined leaves it to n8n. */
export function plainLookup(lookup: Lookup | undefined, json: IDataObject): unknown {
	if (lookup?.item !== '$json') return undefined;
	let value: unknown = json;
	for (const key of lookup.keys) {
		value =
			isObject(value) && mayBeLookedUp(key) && Object.hasOwn(value, key) ? value[key] : undefined;
	}
	return value;
}
