import fc from 'fast-check';

import { HOOK_URL, SOURCE, TURN_ID } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';

/** What a spreadsheet, a file format or our own checks would take for something else. */
export const ODD_TEXTS = [
	...['', ' ', 'Finds a customer', 'Größe 検索 😀', 'a, "b"; c\td'],
	...['007', '1e5', '1,234.50', '12345678901234567890', '50%', '$5', '(5)', '1/2'],
	...['2024-01-02', '2024-01-02T03:04:05Z', 'March 1', '1 mars', '5 PM', 'TRUE', 'false', 'null'],
	...['=1+1', '+1 day', '- one\n- two', '@team', "'tis", "'=1", '\t=1', '=HYPERLINK("a")'],
	...['#N/A', '#REF!', 'Err:502', 'Invalid Date', '[object Object]', '={{ $json.a }}'],
	...[' a', 'a ', '\n    A docstring.\n    ', 'a\nb', 'a\r\nb', 'a\rb', '\u00A0a'],
	...['"Quoted"', '"=1+1"', '"\\"007\\""', '"a" and "b"', '"', '\\n'],
	...['_x0041_', '&amp;', '<![CDATA[a]]>', 'a\0b', 'a\uFFFDb', 'a\x92b', 'a\uD800b', '\uFEFFa'],
];

const ODD_SCHEMAS = [
	{},
	{ type: 'object', properties: {} },
	{ type: 'object', required: ['b', 'a'], properties: { a: { maximum: 2 ** 63 } } },
	{ city: 'Lisbon' },
	{ $ref: '#/nowhere' },
	{ description: 'a'.repeat(32_767 - '{"description":""}'.length) },
	{ description: 'a'.repeat(40_000) },
];

const NAMES = [
	'crm.a',
	'crm.crm.a',
	'crm_a',
	'crmx.a',
	'shop.crm.a',
	'my.tool',
	'mar-1',
	'jan-2024',
];

const text = fc.oneof(
	{ weight: 4, arbitrary: fc.constantFrom(...ODD_TEXTS) },
	fc.array(fc.constantFrom(...ODD_TEXTS), { maxLength: 3 }).map((parts) => parts.join('')),
	fc.string({ unit: 'binary' }),
);

const schema = fc.oneof(
	fc.constantFrom<Json>(...ODD_SCHEMAS),
	fc.tuple(text, text).map(([key, description]) => ({
		type: 'object',
		properties: { [key]: { description } },
	})),
);

/** The bodies of the tools of any Space, by name. */
export function anySpace(version: '2026-10-03' | 'unversioned') {
	const isDated = version !== 'unversioned';
	const timeoutMs = fc.constantFrom(1, 30, 30_000, 120_000);
	const secret = isDated
		? fc.constantFrom('secret:a', 'secret:webhooks/crm#value@3', `secret:${'a'.repeat(32)}#value`)
		: fc.constantFrom('webhooks/crm', '007', '=a', 'whsec_name');
	const webhook = fc.record({
		type: fc.constant('webhook'),
		url: fc.constantFrom(HOOK_URL, 'HTTPS://Example.com:443/a/../b?c=%2F&amp;d=_x0041_#e'),
		timeoutMs,
		[isDated ? 'authSecret' : 'authSecretName']: fc.option(secret),
	});
	const code = fc.record({ type: fc.constant('code'), source: fc.constant(SOURCE), timeoutMs });
	const workflow = fc.constant({ type: 'workflow', sourceTurnId: TURN_ID });
	const tool = fc.record({
		description: text,
		implementation: fc.oneof(webhook, webhook, code, workflow),
		inputSchema: schema,
		outputSchema: schema,
		runtimeTypes: fc.shuffledSubarray(['browser', 'desktop', ...(isDated ? [] : ['spreadsheet'])]),
		...(!isDated && { modes: fc.shuffledSubarray(['sync', 'async'], { minLength: 1 }) }),
	});
	return fc.dictionary(fc.constantFrom(...NAMES), tool, { minKeys: 4 });
}
