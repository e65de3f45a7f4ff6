import type { Implementation, Tool } from '../../../http/request';
import type { ApiVersion } from '../../../http/versions';
import { sameJson, sameMembers } from '../../../json';
import { Problem } from '../../../problem';
import { assertSuitsKind, type Definition, type Settings } from './settings';

export const NO_FIELDS = { type: 'object', properties: {} };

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
			[version.secretField]: authSecret,
		},
		...(type !== 'workflow' && { inputSchema, outputSchema }),
		runtimeTypes,
		modes,
	};
}

/** What differs between the tool and the settings, or undefined when nothing does. */
export function patchBody(tool: Tool, settings: Settings, version: ApiVersion): object | undefined {
	const current = changeableImplementation(tool, settings);
	const changes = {
		description: ifChanged(settings.description, tool.description, sameJson),
		inputSchema: ifChanged(settings.inputSchema, tool.inputSchema, sameJson),
		outputSchema: ifChanged(settings.outputSchema, tool.outputSchema, sameJson),
		runtimeTypes: ifChanged(settings.runtimeTypes, tool.runtimeTypes ?? [], sameMembers),
		modes: ifChanged(settings.modes, tool.modes ?? [], sameMembers),
		implementation: implementationChange(current, settings, version),
	};
	if (Object.values(changes).every((change) => change === undefined)) return undefined;
	return { currentRevisionId: tool.currentRevisionId, ...changes };
}

const ifChanged = <T>(wanted: T | undefined, held: T, isSame: (a: T, b: T) => boolean) =>
	wanted === undefined || isSame(wanted, held) ? undefined : wanted;

function changeableImplementation(
	{ name, implementation }: Tool,
	settings: Settings,
): Implementation {
	if (!implementation || implementation.type === 'builtin') {
		throw new Problem(
			`The tool "${name}" is ${implementation ? 'built in' : 'in a retired format'} and cannot be changed`,
			'Create a tool of your own under another name',
		);
	}
	if (settings.type && settings.type !== implementation.type) {
		throw new Problem(
			`"${name}" is a ${implementation.type} tool, and BCTRL cannot change its type to ${settings.type}`,
			'Delete it first, or choose another name',
		);
	}
	assertSuitsKind(settings, implementation.type);
	return implementation;
}

/** The API resets whatever is left out of `implementation`, so it is always sent whole. */
function implementationChange(
	current: Implementation,
	settings: Settings,
	{ secretField }: ApiVersion,
): object | undefined {
	const heldSecret = current[secretField] ?? null;
	const { url = current.url, timeoutMs = current.timeoutMs, authSecret = heldSecret } = settings;
	// The source cannot be compared, as BCTRL never returns it.
	if (settings.source) return { type: 'code', source: settings.source, timeoutMs };
	if (url === current.url && timeoutMs === current.timeoutMs && authSecret === heldSecret) {
		return undefined;
	}
	if (current.type === 'webhook')
		return { type: 'webhook', url, timeoutMs, [secretField]: authSecret };
	throw new Problem(
		"BCTRL cannot change a code tool's timeout without its source, which it never returns",
		"Set 'Source' as well",
	);
}
