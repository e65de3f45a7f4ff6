import type { ApiVersion } from '../../../http/connection';
import { secretKey } from '../routes';
import { implementationOf, type Tool } from '../types';
import { settingsOf, type Field } from './compare';
import { NO_FIELDS, type Definition, type ToolSettings } from './settings';

const IN_IMPLEMENTATION: Field[] = ['url', 'source', 'authSecret', 'timeoutMs'];

/** Refuses a definition that will do only for a tool that exists. */
export function assertCanCreate({ refusedIfWritten = {} }: Partial<Definition>): void {
	const [refusal] = Object.values(refusedIfWritten);
	if (refusal) throw refusal;
}

/** Keys that are undefined fall away when the body is serialized. */
export function createBody(definition: Definition, version: ApiVersion): object {
	const { name, description, runtimeTypes, modes, type, url, source, sourceTurnId } = definition;
	const { authSecret, timeoutMs, inputSchema = NO_FIELDS, outputSchema = {} } = definition;
	return {
		name,
		description,
		implementation: {
			type,
			url,
			source,
			sourceTurnId,
			timeoutMs,
			[secretKey(version)]: authSecret ?? undefined,
		},
		...(type !== 'workflow' && { inputSchema, outputSchema }),
		runtimeTypes,
		modes,
	};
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
	const {
		source,
		url = held.url,
		timeoutMs = held.timeoutMs,
		authSecret = held.authSecret,
	} = wanted;
	const { type } = implementationOf(tool);
	const own = type === 'code' ? { source } : { url, [secretKey(version)]: authSecret };
	return { ...body, implementation: { type, timeoutMs, ...own } };
}
