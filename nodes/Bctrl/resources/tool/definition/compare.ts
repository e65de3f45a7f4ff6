import type { JsonValue } from 'n8n-workflow';

import type { ApiVersion } from '../../../http/connection';
import type { ApiRequest } from '../../../http/request';
import { sameJson, sameMembers } from '../../../json';
import { labelled, Problem } from '../../../problem';
import { implementationOf, secretKey, TOOLS_PATH, type Implementation, type Tool } from '../routes';
import { assertSuitsKind, NO_FIELDS, type Definition, type ToolSettings } from './settings';

/** The settings that an existing tool can change. */
export type Field = Exclude<keyof ToolSettings, 'type' | 'sourceTurnId'>;

export type Changes = Partial<Record<Field, { from: JsonValue; to: JsonValue }>>;

const NEVER_RETURNED = '(BCTRL never returns source, so it is always written)';

/** A tool's settings, in the form in which a user gives them. */
export function settingsOf(tool: Tool, version: ApiVersion): Record<Field, JsonValue | undefined> {
	const implementation = tool.implementation;
	return {
		description: tool.description?.trim() ? tool.description : '',
		url: implementation?.url,
		source: NEVER_RETURNED,
		authSecret: implementation?.[secretKey(version)] ?? null,
		timeoutMs: implementation?.timeoutMs,
		inputSchema: tool.inputSchema,
		outputSchema: tool.outputSchema,
		runtimeTypes: tool.runtimeTypes ?? [],
		modes: tool.modes ?? [],
	};
}

/** What must change for the tool to have the wanted settings. Throws if BCTRL cannot get it there. */
export function compare(tool: Tool, wanted: Partial<Definition>, version: ApiVersion): Changes {
	const { type } = changeableImplementation(tool, wanted);
	const changes: Changes = {};
	for (const [key, from = null] of Object.entries(settingsOf(tool, version))) {
		const to = wanted[key as Field];
		if (to === undefined || isSame(from, to)) continue;
		refuse(tool.name, wanted.refusedIfWritten?.[key as Field]);
		changes[key as Field] = { from, to };
	}
	if (type === 'code' && changes.timeoutMs && !changes.source) {
		throw new Problem(
			`BCTRL cannot change a code tool's timeout without its source, which it never returns: "${tool.name}"`,
			`Set 'Source' as well, or keep 'Timeout' at ${changes.timeoutMs.from}`,
		);
	}
	return changes;
}

function isSame(held: JsonValue, wanted: JsonValue): boolean {
	if (Array.isArray(wanted))
		return Array.isArray(held) && sameMembers(held as string[], wanted as string[]);
	if (typeof wanted !== 'object' || wanted === null) return held === wanted;
	// A server may drop a schema's "$schema", as BCTRL's SDK does.
	const { $schema, ...rest } = wanted;
	return sameJson(held, wanted) || ($schema !== undefined && sameJson(held, rest));
}

function changeableImplementation(
	{ name, implementation }: Tool,
	wanted: Partial<Definition>,
): Implementation {
	if (!implementation || implementation.type === 'builtin') {
		throw new Problem(
			`The tool "${name}" is ${implementation ? 'built in' : 'in a retired format'} and cannot be changed`,
			'Create a tool of your own under another name',
		);
	}
	if (wanted.type && wanted.type !== implementation.type) {
		throw new Problem(
			`"${name}" is a ${implementation.type} tool, and BCTRL cannot change its type to ${wanted.type}`,
			`To keep it, give the ${wanted.type} tool another name, and leave this one its own row. To replace it, delete it first, which loses any source or turn for good`,
		);
	}
	// A webhook's URL is returned, so a definition has no reason to lack it.
	if (implementation.type === 'webhook') refuse(name, wanted.refusedIfWritten?.type);
	labelled(name, () => assertSuitsKind(wanted, implementation.type));
	return implementation;
}

const IN_IMPLEMENTATION: Field[] = ['url', 'source', 'authSecret', 'timeoutMs'];

/** Refuses a definition that will do only for a tool that exists. */
export function assertCanCreate({ name = '', refusedIfWritten = {} }: Partial<Definition>): void {
	refuse(name, Object.values(refusedIfWritten)[0]);
}

const refuse = (name: string, refusal?: Problem): void =>
	labelled(name, () => {
		if (refusal) throw refusal;
	});

/** Keys that are undefined fall away when the body is serialized. */
export function createRequest(
	definition: Definition,
	space: string | undefined,
	version: ApiVersion,
): ApiRequest {
	const { name, description, runtimeTypes, modes, type, url, source, sourceTurnId } = definition;
	const { authSecret, timeoutMs, inputSchema = NO_FIELDS, outputSchema = {} } = definition;
	const secret = { [secretKey(version)]: authSecret ?? undefined };
	const body = {
		name,
		description,
		implementation: { type, url, source, sourceTurnId, timeoutMs, ...secret },
		...(type !== 'workflow' && { inputSchema, outputSchema }),
		runtimeTypes,
		modes,
		spaceId: version.isDated ? undefined : space,
	};
	return { method: 'POST', path: TOOLS_PATH, space, body };
}

/** Sets these fields of the tool to the wanted values. */
export function patchBody(
	tool: Tool,
	wanted: ToolSettings,
	fields: Field[],
	version: ApiVersion,
): object {
	const topLevel = fields.filter((field) => !IN_IMPLEMENTATION.includes(field));
	const body = Object.fromEntries(topLevel.map((field) => [field, wanted[field]]));
	if (topLevel.length === fields.length) return body;

	// The API resets whatever is left out of `implementation`, so it is always sent whole.
	const held = settingsOf(tool, version);
	const { url = held.url, timeoutMs = held.timeoutMs, authSecret = held.authSecret } = wanted;
	const { type } = implementationOf(tool);
	const own =
		type === 'code' ? { source: wanted.source } : { url, [secretKey(version)]: authSecret };
	return { ...body, implementation: { type, timeoutMs, ...own } };
}
