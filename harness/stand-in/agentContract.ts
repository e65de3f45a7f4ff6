import { closed, id, pageQuery, requestBody, string } from './contract';

const object = { type: 'object' };
const text = (minLength: number, maxLength: number) => ({ type: 'string', minLength, maxLength });
const list = (items: object, maxItems: number) => ({ type: 'array', items, maxItems });

const name = {
	...text(1, 200),
	pattern:
		'^(?![A-Za-z][A-Za-z0-9]*_)(?![0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$)[\\s\\S]+$',
};
const capability = {
	...text(1, 160),
	pattern: '^(?:\\*|[a-z][a-z0-9_-]*(?:\\.[a-z][a-z0-9_-]*)*(?:\\.\\*)?)$',
};
const part = (type: string, key: string, schema: object) =>
	closed({ type: { const: type }, [key]: schema }, ['type', key]);
const parts = [
	part('text', 'text', text(0, 100_000)),
	part('file', 'fileId', id('file')),
	part('json', 'data', {}),
];

const secretType = { enum: ['login', 'value'] };
const secretPath = { ...text(1, 512), pattern: '^[A-Za-z0-9._-]+(/[A-Za-z0-9._-]+)*$' };

const agentSettings = {
	name,
	model: text(1, 200),
	instructions: text(0, 16_000),
	memory: { enum: ['space_notes', 'none'] },
	metadata: { ...object, nullable: true },
	requireApprovalForPromotion: { type: 'boolean' },
	scope: closed({
		budgetUsd: { type: 'integer', minimum: 0, nullable: true },
		capabilities: list(capability, 128),
		maxConcurrentRuntimes: { type: 'integer', minimum: 0, maximum: 20 },
		spaces: list(string, 100),
	}),
	tools: list(string, 100),
};

const nullable = (schema: object) => ({ ...schema, nullable: true });
const prefixes = list({ type: 'string', pattern: '^[A-Za-z0-9._/-]{1,512}$' }, 100);
const hosts = list(text(1, 253), 100);
const environment = closed({
	secrets: closed({ allow: prefixes, deny: prefixes, env: object }),
	ai: closed({ credentialIds: list(string, 100), default: {} }),
	network: closed({ allow: hosts, deny: hosts }),
	storage: closed({ namespace: string }, ['namespace']),
});

const count = nullable({ type: 'integer', minimum: 1 });
const subaccount = {
	name,
	externalId: text(1, 200),
	metadata: object,
	limits: closed({
		maxActiveRuns: count,
		maxSpaces: count,
		monthlyCreditLimit: nullable({ type: 'number', minimum: 0 }),
	}),
};

const time = { type: 'string', pattern: '^\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,}(Z|[+-]\\d\\d:\\d\\d)$' };

/** What BCTRL accepts for Agents, tasks, files, subaccounts, Spaces and secrets. */
export const accepted = {
	empty: requestBody(closed({})),
	agentPage: pageQuery({ name, spaceId: string }),
	createAgent: requestBody(
		closed({ ...agentSettings, metadata: object, spaceId: string }, ['name', 'model']),
	),
	updateAgent: requestBody(closed(agentSettings)),
	createTask: requestBody(
		closed(
			{
				agent: string,
				input: { anyOf: [text(1, 100_000), { ...list({ oneOf: parts }, 50), minItems: 1 }] },
				conversation: id('conv'),
				metadata: object,
				outputSchema: object,
				spaceId: string,
				version: { type: 'integer', minimum: 1 },
			},
			['agent', 'input'],
		),
	),
	taskInput: requestBody(closed({ input: {}, requestId: text(1, 200) }, ['input'])),
	taskPage: pageQuery({
		agent: string,
		conversation: id('conv'),
		from: time,
		to: time,
		status: {
			enum: ['queued', 'running', 'awaiting_input', 'succeeded', 'failed', 'canceled', 'unknown'],
		},
	}),
	upload: requestBody(
		closed({ file: object, filename: text(0, 255), path: text(0, 4096), metadata: string }, [
			'file',
		]),
	),
	filePage: pageQuery({
		spaceId: string,
		prefix: text(1, 4096),
		q: { type: 'string', minLength: 1 },
	}),
	createSpace: requestBody(closed({ name, environment })),
	updateSpace: requestBody(closed({ name, environment })),
	spendingCap: requestBody(
		closed(
			{
				currency: { const: 'USD' },
				amount: nullable({ type: 'integer', minimum: 0, maximum: 100_000_000_000 }),
			},
			['currency', 'amount'],
		),
	),
	createSubaccount: requestBody(closed(subaccount, ['name'])),
	updateSubaccount: requestBody(closed(subaccount)),
	subaccountPage: pageQuery({ status: { enum: ['active', 'archived'] } }),
	secretPage: pageQuery({ prefix: text(0, 512), type: secretType }),
	createSecret: requestBody(
		closed({ path: secretPath, type: secretType, value: text(1, 65_536) }, ['path', 'type']),
	),
	updateSecret: requestBody(closed({ value: text(1, 65_536) })),
};
