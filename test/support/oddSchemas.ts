import type { Json } from '../../harness/stand-in/state';

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const mapOf = (count: number, value: (index: number) => Json) =>
	Object.fromEntries(range(count).map((index) => [`n${index}`, value(index)]));
const next = (index: number) => ({ $ref: `#/$defs/n${index + 1}` });

/** Input schemas that BCTRL accepts, and that are hard on whatever converts them. */
export const ODD_SCHEMAS: Record<string, Json> = {
	recursive: {
		type: 'object',
		properties: { name: { type: 'string' }, children: { type: 'array', items: { $ref: '#' } } },
	},
	circular: { $ref: '#/$defs/n0', $defs: { n0: next(0), n1: next(-1) } },
	chain: { properties: { first: next(-1) }, $defs: mapOf(10_000, next) },
	doubling: {
		...next(-1),
		$defs: mapOf(60, (index) => ({ properties: { left: next(index), right: next(index) } })),
	},
	deep: range(800).reduce<Json>((inner) => ({ properties: { inner } }), { type: 'string' }),
	wide: { properties: mapOf(10_000, () => ({ type: 'string' })), required: ['n7'] },
	choices: { properties: { code: { enum: range(10_000).map(String) } } },
	text: { type: 'string' },
	list: { type: 'array' },
	empty: {},
	malformed: {
		type: 'OBJECT',
		required: true,
		properties: {
			nothing: null,
			pattern: { type: 'string', pattern: '(?P<python>[', minLength: 'two' },
			choice: { enum: 'a', description: 7 },
			union: { anyOf: {}, oneOf: [], allOf: [null] },
			list: { type: ['array', 'null'], items: [] },
			unknown: { type: 'decimal', $ref: 'https://example.com/schema' },
		},
	},
};
