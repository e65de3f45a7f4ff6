import type { Client } from '../../http/client';
import { isDeletion, type ApiRequest } from '../../http/request';
import { hasStatus, ifMissing, isMissing, Problem, quote } from '../../problem';
import { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import {
	assertCanCreate,
	compare,
	createRequest,
	patchBody,
	type Changes,
	type Field,
} from './definition/compare';
import { withDefaults, type Definition, type ToolSettings } from './definition/settings';
import { noSuchTool, toolReader } from './reader';
import { isServed, isServedUrl, isTool, toolPath, type Tool } from './routes';

const MAX_CONFLICTS = 10;

/** What a tool is to become. Only a whole definition can create one. */
export interface Wanted {
	reference: Reference;
	settings: ToolSettings | Definition;
	/** What the definition leaves out goes back to its default, instead of staying as it is. */
	resetsRest?: boolean;
	/** Sees an existing tool before it is compared, and may throw. */
	vet?(existing: Tool): void;
	/** Whether an existing tool is known to have the wanted source. */
	hasSource?(existing: Tool): boolean;
}

export interface Decision {
	existing?: Tool;
	/** `unverified` is a workflow tool that exists, whose turn BCTRL does not tell. */
	action: 'created' | 'updated' | 'unchanged' | 'unverified';
	changes: Changes;
}

/** What a retry needs in order to send an unanswered write again, or to report a finished one. */
type Notes = { action?: Decision['action']; fields?: Field[]; revision?: string };

function settingsFor(existing: Tool, { settings, resetsRest }: Wanted): ToolSettings {
	if (!resetsRest) return settings;
	// Only an unversioned server has modes, and gives a new tool both.
	return {
		modes: existing.modes && ['sync', 'async'],
		...withDefaults(settings as Definition, existing.implementation?.type),
	};
}

/** Says what saving would do, and writes nothing. */
export async function decide(client: Client, wanted: Wanted): Promise<Decision> {
	const { reference, settings, vet } = wanted;
	const reader = toolReader(client);
	const existing = await ('name' in settings ? reader.find(reference) : reader.get(reference));
	if (!existing) {
		assertCanCreate(settings);
		return { action: 'created', changes: {} };
	}

	vet?.(existing);
	if (isServed(existing) && ('name' in settings || settings.url) && !isServedUrl(settings.url)) {
		throw new Problem(
			`${quote(existing.name)} is served by an n8n workflow, which this would cut off`,
			'Choose another name, or leave it out: that workflow keeps it up to date',
		);
	}
	const changes = compare(existing, settingsFor(existing, wanted), client.version);
	if (changes.source && wanted.hasSource?.(existing)) delete changes.source;
	if (Object.keys(changes).length > 0) return { existing, action: 'updated', changes };
	return { existing, action: settings.sourceTurnId ? 'unverified' : 'unchanged', changes };
}

/** Creates or updates the tool, and decides again when someone else wrote in between. */
export async function saveTool(
	client: Client,
	wanted: Wanted,
	progress: Progress<Notes> = new Progress(),
): Promise<Decision & { tool: Tool }> {
	const { reference, settings } = wanted;
	if (progress.resultId) {
		const tool = await readWritten(client, reference, progress);
		return { tool, ...decidedEarlier(tool, wanted, progress.notes) };
	}
	let decision: Decision = { action: 'created', changes: {} };
	if (!progress.unconfirmed) {
		decision = await decide(client, wanted);
	} else if (progress.notes.action !== 'created') {
		const existing = await toolReader(client).get(reference);
		decision = { existing, ...decidedEarlier(existing, wanted, progress.notes) };
	}
	for (let conflicts = 0; ; conflicts++) {
		const { existing, action, changes } = decision;
		const fields = Object.keys(changes) as Field[];
		if (!progress.unconfirmed)
			progress.notes = { action, fields, revision: existing?.currentRevisionId ?? undefined };
		if (existing && action !== 'updated') {
			progress.resultId = existing.id;
			return { tool: existing, action, changes };
		}

		toolReader(client).forget(reference.ref, ...(existing ? [existing.id, existing.name] : []));
		const request = existing
			? patchRequest(client, existing, wanted, progress.notes)
			: createRequest(settings as Definition, reference.space, client.version);
		const tool = await client.write(request, isTool, progress).catch(async (error: unknown) => {
			const mayBeOvertaken = hasStatus(error, 409) || isMissing(error);
			if (!mayBeOvertaken || progress.unconfirmed || conflicts === MAX_CONFLICTS) throw error;
			await client.pause(Math.random() * 50 * conflicts);
			decision = await decide(client, wanted);
			// Not every 409 comes from another writer.
			if (decision.existing?.currentRevisionId === existing?.currentRevisionId) throw error;
		});
		if (tool) return { tool, action, changes };
	}
}

function patchRequest(client: Client, tool: Tool, wanted: Wanted, notes: Notes): ApiRequest {
	const changed = patchBody(tool, settingsFor(tool, wanted), notes.fields ?? [], client.version);
	const body = { currentRevisionId: notes.revision, ...changed };
	return { method: 'PATCH', path: toolPath(tool.id), space: wanted.reference.space, body };
}

/** The old values are not kept for a retry. */
function decidedEarlier(tool: Tool, wanted: Wanted, { action, fields = [] }: Notes): Decision {
	const settings = settingsFor(tool, wanted);
	const from = '(changed by an earlier try)';
	const changes = Object.fromEntries(fields.map((field) => [field, { from, to: settings[field] }]));
	return { action: action ?? 'created', changes };
}

async function readWritten(
	client: Client,
	{ space }: Reference,
	progress: Progress,
): Promise<Tool> {
	return client
		.read({ path: toolPath(String(progress.resultId)), space }, isTool)
		.catch(
			ifMissing(
				'An earlier try saved this tool, and it has been deleted since',
				'To save it again, start a new execution',
			),
		);
}

export async function createTool(
	client: Client,
	reference: Reference,
	definition: Definition,
	progress: Progress,
): Promise<Tool> {
	if (progress.resultId) return readWritten(client, reference, progress);
	const request = createRequest(definition, reference.space, client.version);
	return client.write(request, isTool, progress).catch((error: unknown) => {
		if (!hasStatus(error, 409) || !error.facts.code?.endsWith('name_conflict')) throw error;
		throw error.reworded(
			`'Name' is ${quote(definition.name)}, which another tool in the Space has already`,
			'Choose another name, or use Create or Update to change that tool',
		);
	});
}

/** Gives the ID of the deleted tool. */
export async function deleteTool(
	client: Client,
	reference: Reference,
	progress = new Progress(),
): Promise<string> {
	if (progress.resultId) return progress.resultId;
	const reader = toolReader(client);
	const mustLookUp = reader.isOnlyInList(reference) && !progress.unconfirmed;
	const ref = mustLookUp ? (await reader.get(reference)).id : reference.ref;
	reader.forget(reference.ref, ref);
	const request: ApiRequest = { method: 'DELETE', path: toolPath(ref), space: reference.space };
	const { message, hint } = noSuchTool(reference);
	return (await client.write(request, isDeletion, progress).catch(ifMissing(message, hint))).id;
}
