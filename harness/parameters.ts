import type { Json } from './stand-in/state';

export const locate = (mode: string, value: Json) => ({ __rl: true, mode, value });
export const byId = (value: Json) => locate('id', value);
export const byName = (value: Json) => locate('name', value);

export const HOOK_URL = 'https://example.com/hook';
export const TURN_ID = `turn_u${'a'.repeat(22)}`;
export const SOURCE = 'export default async function () {\n\treturn { ok: `{{ $json.x }}` };\n}\n';

/** A webhook tool per item, named by the item's `name`. */
export const webhookForm = (operation: string, more = {}) => ({
	operation,
	name: '={{ $json.name }}',
	url: HOOK_URL,
	...more,
});

/** The item is the definition. */
export const fromItem = (operation: string, more = {}) => ({
	operation,
	definitionMode: 'json',
	definition: '={{ $json }}',
	...more,
});

export const callWithJson = (tool: string, more = {}) => ({
	operation: 'call',
	tool: byName(tool),
	inputMode: 'json',
	inputJson: '={{ $json }}',
	...more,
});

export const mapped = (value: Json) => ({ mappingMode: 'defineBelow', value, schema: [] });

export const named = (count: number, prefix = 'tool') =>
	Array.from({ length: count }, (_, index) => ({ name: `${prefix}.n${index}` }));
