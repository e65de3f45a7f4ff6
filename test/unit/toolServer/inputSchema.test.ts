import { generateZodSchema } from 'n8n-workflow';
import { z } from 'zod';
import { z as z4 } from 'zod/v4';

import type { Json } from '../../../harness/stand-in/state';
import { inputSchemaOf } from '../../../nodes/Bctrl/toolServer/inputSchema';

const fieldOf = (field: Json): Json =>
	(inputSchemaOf(z.object({ field }) as Json) as Json).properties.field;

test("$fromAI's type json is a list or an object that is not empty", () => {
	expect(fieldOf(generateZodSchema({ key: 'field', type: 'json', description: 'Rows' }))).toEqual({
		description: 'Rows',
		anyOf: [
			{ type: 'object', minProperties: 1, additionalProperties: true },
			{ type: 'array', minItems: 1 },
		],
	});
});

test.each<[Json, Json]>([
	[z.boolean().nullable(), { anyOf: [{ type: 'boolean' }, { type: 'null' }] }],
	[z.tuple([z.null(), z.any()]), { type: 'array', prefixItems: [{ type: 'null' }, {}] }],
	[z.string().readonly(), { type: 'string' }],
	[z.never().optional(), { not: {} }],
])('a kind that the round trip lacks is read: %#', (zod, expected) => {
	expect(fieldOf(zod)).toEqual(expected);
});

test.each<[string, Json]>([
	['Zod 4', z4.object({ id: z4.string() })],
	['JSON Schema', { type: 'object' }],
	['none', undefined],
	['an unknown kind inside', z.object({ list: z.array(z.date()) })],
	['no object', z.string()],
])('%s is refused', (_name, schema) => {
	expect(() => inputSchemaOf(schema)).toThrow('has inputs of a kind that this node cannot read');
});
