import Ajv from 'ajv';
import addFormats from 'ajv-formats';

export type Version = '2026-10-03' | 'unversioned';

const ajv = addFormats(new Ajv());
const queryAjv = new Ajv({ coerceTypes: true });

export const closed = (properties: object, required: string[] = []) => ({
	type: 'object',
	properties,
	required,
	additionalProperties: false,
});
export const id = (prefix: string) => ({
	type: 'string',
	pattern: `^${prefix}_u[A-Za-z0-9_-]{22}$`,
});
const listOf = (values: string[]) => ({ type: 'array', items: { enum: values } });

export const string = { type: 'string' };
const object = { type: 'object' };
const uri = { type: 'string', format: 'uri' };
const timeoutMs = { type: 'integer', minimum: 1, maximum: 120_000 };
const description = { type: 'string', maxLength: 2000 };
const toolName = {
	type: 'string',
	minLength: 3,
	maxLength: 200,
	pattern: '^[a-z][a-z0-9]*(?:[._-][a-z0-9]+)+$',
};
const events = {
	type: 'array',
	minItems: 1,
	maxItems: 100,
	items: { type: 'string', maxLength: 200, pattern: '^[a-z][a-z0-9_]*(?:\\.[a-z][a-z0-9_]*)+$' },
};

export const requestBody = (schema: object) => ajv.compile(schema);

export const pageQuery = (filters: object = {}, hasOrder = true) =>
	queryAjv.compile(
		closed({
			cursor: { type: 'string', minLength: 1 },
			limit: { type: 'integer', minimum: 1, maximum: 200 },
			...(hasOrder && { order: { enum: ['asc', 'desc'] } }),
			...filters,
		}),
	);

export const secretField = (version: Version) =>
	version === 'unversioned' ? 'authSecretName' : 'authSecret';

/** What BCTRL accepts in a request. */
export function contract(version: Version) {
	const isCurrent = version !== 'unversioned';
	const traits = isCurrent
		? { runtimeTypes: listOf(['browser', 'desktop']) }
		: {
				runtimeTypes: listOf(['browser', 'desktop', 'spreadsheet']),
				modes: { ...listOf(['sync', 'async']), minItems: 1 },
			};
	const webhook = (secret: object) =>
		closed({ type: { const: 'webhook' }, url: uri, timeoutMs, [secretField(version)]: secret }, [
			'type',
			'url',
		]);
	const source = { type: 'string', minLength: 1, maxLength: 200_000 };
	const code = closed(
		{ type: { const: 'code' }, source, language: { const: 'typescript' }, timeoutMs },
		['type', 'source'],
	);
	const workflow = closed({ type: { const: 'workflow' }, sourceTurnId: id('turn') }, [
		'type',
		'sourceTurnId',
	]);
	const spaceId = { anyOf: [id('sp'), { const: 'default' }] };
	const common = { name: toolName, description, spaceId, ...traits };
	const schemas = { inputSchema: object, outputSchema: object };

	const page = (filters?: object) => pageQuery(filters, isCurrent);
	const callStatus = {
		enum: ['queued', 'running', 'awaiting_input', 'succeeded', 'failed', 'canceled', 'unknown'],
	};

	return {
		createTool: ajv.compile({
			anyOf: [
				closed({ ...common, ...schemas, implementation: { anyOf: [webhook(string), code] } }, [
					'name',
					'implementation',
					'inputSchema',
					'outputSchema',
				]),
				closed({ ...common, implementation: workflow }, ['name', 'implementation']),
			],
		}),
		updateTool: ajv.compile(
			closed(
				{
					currentRevisionId: id('trev'),
					description,
					implementation: { anyOf: [webhook({ type: 'string', nullable: true }), code] },
					...schemas,
					...traits,
				},
				['currentRevisionId'],
			),
		),
		createCall: ajv.compile(closed({ input: object, runtimeId: id('br') }, ['input'])),
		answer: ajv.compile({}),
		createWebhook: ajv.compile(
			closed({ url: { ...uri, maxLength: 2048 }, events, name: string }, ['url', 'events']),
		),
		updateWebhook: ajv.compile(
			closed({
				url: uri,
				events,
				enabled: { type: 'boolean' },
				name: { type: 'string', nullable: true },
			}),
		),

		noQuery: queryAjv.compile(closed({})),
		wait: queryAjv.compile(closed({ wait: { type: 'integer', minimum: 0, maximum: 60 } })),
		page: page(),
		toolPage: page({ spaceId: string }),
		callPage: page({ spaceId: string, tool: toolName, status: callStatus, taskId: id('task') }),
	};
}

export type Contract = ReturnType<typeof contract>;

export const requestQuery = (schema: object) => queryAjv.compile(schema);

/** Checks a value against a user's schema, in which unknown keywords are allowed. Nothing fits a broken one. */
export function conforms(schema: object, value: unknown): boolean {
	const lenient = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
	try {
		return lenient.validate(schema, value);
	} catch {
		return false;
	}
}
