import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject } from '../json';
import { oncePerObject } from '../memo';
import { unlessThrown } from '../problem';
import { subschemasOf } from './keywords';

/**
 * Where each local `$ref` that a schema uses leads, by the part that holds it: undefined if nowhere.
 * One that cannot be judged here has no entry: a URL, an anchor, or one under an `$id`.
 */
export type References = Map<JsonObject, JsonValue | undefined>;

export const referencesOf = oncePerObject((root: JsonObject): References => {
	const references: References = new Map();
	const hasOwnId = (part: unknown): boolean =>
		part !== root && isObject(part) && [part.$id, part.id].some(isAddress);

	// A set's loop also visits what is added during it, so a chain of any length needs no recursion.
	const parts = new Set<JsonValue | undefined>([root]);
	for (const part of parts) {
		if (!isObject(part) || hasOwnId(part)) continue;
		for (const subschema of subschemasOf(part)) parts.add(subschema);
		if (typeof part.$ref !== 'string' || !/^#(\/|$)/.test(part.$ref)) continue;
		const path = valuesAlong(part.$ref, root);
		const target = path.pop();
		if (path.some(hasOwnId)) continue;
		references.set(part, target);
		parts.add(target);
	}
	return references;
});

/** An ID that starts with "#" is only an anchor. */
const isAddress = (id: unknown): boolean => typeof id === 'string' && /^[^#]/.test(id);

/** What a JSON pointer passes through, from the root to its target. */
function valuesAlong(pointer: string, root: JsonObject): Array<JsonValue | undefined> {
	const path: Array<JsonValue | undefined> = [root];
	for (const step of pointer.split('/').slice(1)) {
		const decoded = unlessThrown(() => decodeURIComponent(step)) ?? step;
		const key = decoded.replaceAll('~1', '/').replaceAll('~0', '~');
		const parent = Object(path.at(-1)) as JsonObject;
		path.push(Object.hasOwn(parent, key) ? parent[key] : undefined);
	}
	return path;
}
