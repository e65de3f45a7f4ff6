import type { IDataObject } from 'n8n-workflow';

import { isObject } from '../json';

const LOOKUP = /\{\{ *\$json((?:\.[A-Za-z_]\w*|\['[\w -]+'\]|\["[\w -]+"\])*) *\}\}/;

/**
 * Resolves an expression that only names fields of the item, as dragging them into a parameter makes.
 * Each one costs about a quarter of a request's time in n8n's sandbox.
 * Gives undefined for anything else, which is left to n8n.
 */
export function plainLookup(expression: unknown, item: IDataObject): unknown {
	if (typeof expression !== 'string') return undefined;
	// Text and paths in turn.
	const parts = expression.slice(1).split(LOOKUP);
	if (parts.length === 3 && parts[0] === '' && parts[2] === '') return follow(parts[1], item);

	const pieces = parts.map((part, at) =>
		at % 2 ? follow(part, item) : !/[{\\]/.test(part) && part,
	);
	return pieces.every((piece) => typeof piece === 'string') ? pieces.join('') : undefined;
}

function follow(path: string, item: IDataObject): unknown {
	let value: unknown = item;
	for (const key of path.match(/[\w -]+/g) ?? []) {
		value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
	}
	return value;
}
