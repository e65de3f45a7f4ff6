import type { JsonObject, JsonValue } from 'n8n-workflow';

import type { ApiVersion } from '../../../http/versions';
import { isBlank, oneOf, quote } from '../../../parse/scalars';
import { Values } from '../../../form/values';
import { isObject, sameJson } from '../../../json';
import { Problem } from '../../../problem';
import { secretKey } from '../routes';
import * as fields from './fields';
import {
	assertSuitsKind,
	KINDS,
	readImplementation,
	readSettings,
	toolName,
	type Definition,
	type Kind,
	type Settings,
	defaultsOf,
} from './settings';

const TOOL_KEYS = ['name', 'description', 'inputSchema', 'outputSchema', 'runtimeTypes', 'modes'];
const IMPLEMENTATION_KEYS = ['type', 'url', 'source', 'sourceTurnId', 'timeoutMs'];

/** Owned by the server, or added by Create or Update. */
const DROPPED_KEYS = [
	'id',
	'object',
	'spaceId',
	'currentRevisionId',
	'createdAt',
	'updatedAt',
	'action',
	'changes',
	'warning',
];

/** Values that say no more than a new tool has anyway. */
const NEUTRAL: JsonObject = {
	language: 'typescript',
	enabled: true,
	metadata: {},
	auth: { type: 'none' },
};

/** What Get cannot give back, by the kind of tool. */
const NEVER_RETURNED = new Map([
	['code', 'source'],
	['workflow', 'sourceTurnId'],
]);

/** Reads a create body, or a tool as Get returns it. Whatever would be lost is refused. */
export function definitionFromJson(json: JsonObject, version: ApiVersion): Definition {
	const { execution, implementation = execution, ...tool } = json;
	if (!isObject(implementation)) {
		throw new Problem(
			'has no "implementation" object',
			'Add one, such as { "type": "webhook", "url": "https://example.com/hook" }',
		);
	}
	if (implementation.type === 'builtin') {
		throw new Problem(
			'is a built-in tool, which every Space has already',
			'Filter out built-in tools first',
		);
	}
	const values = new Values({
		...implementation,
		...tool,
		implementationType: implementation.type,
		authSecret: implementation[secretKey(version)],
	});
	const type = values.read(fields.implementationType, oneOf(KINDS));

	const needed = NEVER_RETURNED.get(type);
	if (needed && isBlank(implementation[needed])) {
		throw new Problem(
			`has no "implementation.${needed}", and BCTRL never returns it for a ${type} tool`,
			`Add "${needed}" to "implementation" from your own records`,
		);
	}
	assertNothingLost(tool, [...TOOL_KEYS, ...DROPPED_KEYS], version);
	assertNothingLost(
		implementation,
		[...IMPLEMENTATION_KEYS, 'workflowId', 'versionId', secretKey(version)],
		version,
	);

	const definition = {
		name: values.read(fields.name, toolName),
		type,
		...readSettings(values, version),
		...readImplementation(values, type),
		...cleared(
			{ ...implementation, ...tool, authSecret: implementation[secretKey(version)] },
			type,
		),
		// BCTRL derives them from the turn.
		...('workflowId' in implementation && { inputSchema: undefined, outputSchema: undefined }),
	};
	assertSuitsKind(definition, type);
	return definition;
}

/** An explicit null, "" or [] clears a field. */
function cleared(given: JsonObject, type: Kind): Settings {
	const isCleared = ([key]: [string, unknown]): boolean =>
		given[key] !== undefined && (isBlank(given[key]) || sameJson(given[key], []));
	return Object.fromEntries(Object.entries(defaultsOf(type)).filter(isCleared));
}

function assertNothingLost(object: JsonObject, known: string[], version: ApiVersion): void {
	const saysSomething = ([key, value]: [string, JsonValue]): boolean =>
		!known.includes(key) && !isBlank(value) && !sameJson(value, NEUTRAL[key]);
	const lost = Object.entries(object).find(saysSomething)?.[0];
	if (lost === undefined) return;
	throw new Problem(
		`has ${quote(lost)}, which the API version "${version.name}" has no place for there`,
		lost.startsWith('auth')
			? `Name the secret in "implementation.${secretKey(version)}" instead`
			: 'Check its spelling and position, or remove it',
	);
}
