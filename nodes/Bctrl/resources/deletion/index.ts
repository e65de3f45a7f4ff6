import { dedupe } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { groupBy } from '../../memo';
import { adding, Problem, quote } from '../../problem';
import type { Job, Operation, Resource, Run } from '../../run/operation';
import type { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import { defaultSpaceId } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { isBuiltIn, type Tool } from '../tool/routes';
import { deleteTool } from '../tool/writer';
import {
	Deletions,
	inUseOptions,
	readHolders,
	readInUse,
	refusalOfRetry,
	seenIn,
	usedBy,
	type Deletion,
	type InUse,
	type Seen,
} from './deletions';

interface Request {
	index: number;
	client: Client;
	reference: Reference;
	settings: InUse;
	/** Undefined if it was not found, or need not be looked at. */
	tool?: Tool;
}

type DeleteProgress = Progress<{ usedBy: string[]; seen: Seen }>;

const remove: Operation = {
	resource: 'tool',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete tool',
		description: 'Remove a custom tool. The records of its calls are kept.',
	},
	fields: [toolField],
	options: inUseOptions,
	async plan(run) {
		const named = await run.check(run.items, async (item) => {
			const { values, client } = item;
			const settings = readInUse(item);
			const reference = await readTool(values, client);
			toolReader(client).want(reference);
			return { client, reference, settings };
		});
		const requests = await run.check(named, async (request): Promise<Request> => {
			const hasAgents = request.client.version.isDated;
			const isToLookAt = hasAgents && !run.record.of(`${request.index}`).resultId;
			return { ...request, tool: isToLookAt ? await findBesideAgents(request) : undefined };
		});
		const groups = groupBy(requests, ({ client, tool, settings }) =>
			JSON.stringify([client.account, tool?.spaceId, settings]),
		);
		const jobs = await Promise.all(groups.map((group) => jobsOf(run, group)));
		return jobs.flat().sort((a, b) => a.items[0] - b.items[0]);
	},
};

/** Reads the Space's Agents meanwhile, which saves a round trip. */
async function findBesideAgents({ client, reference }: Request): Promise<Tool | undefined> {
	const agents = async () =>
		client.once(readHolders, reference.space ?? (await defaultSpaceId(client)));
	const [found] = await Promise.all([
		toolReader(client).findAny(reference),
		agents().catch(() => undefined),
	]);
	if (!found || !isBuiltIn(found)) return found;
	throw new Problem(
		`${quote(found.name)} is built in, and cannot be deleted`,
		"Leave such tools out, as with Get Many's filter 'Type'",
	);
}

async function jobsOf(run: Run, requests: Request[]): Promise<Job[]> {
	const [{ client, settings, tool: first }] = requests;
	const deletions = new Deletions<{ tool: Tool; index: number }>(
		client,
		first?.spaceId ?? undefined,
		settings,
	);
	const found = requests.flatMap(({ tool, index }) => (tool ? { tool, index } : []));
	const items = found.map(({ index }) => index);
	await run.attempt(items, async () => void (await deletions.plan(found)));
	const byItem = new Map<number, Deletion>(deletions.all.map((each) => [each.index, each]));
	const valid = requests.filter(({ index }) => !run.hasFailed(index));
	return valid.map(({ index, reference }) => {
		const deletion = byItem.get(index);
		return {
			client,
			items: [index],
			changes: toolReader(client).orderKey(reference),
			sends: reference,
			async precheck({ notes, unconfirmed }: DeleteProgress) {
				// BCTRL answers a request that it has carried out as it did then.
				if (!deletion || unconfirmed) return;
				const refusal =
					refusalOfRetry((notes.seen ??= seenIn([deletion])), deletion) ?? deletion.refusal;
				if (refusal) throw refusal;
				notes.usedBy = dedupe([...(notes.usedBy ?? []), ...usedBy(deletion)]);
			},
			async run(progress: DeleteProgress) {
				if (deletion && !progress.unconfirmed) {
					await deletions.clearWayFor(deletion, false).catch(adding('The tool was not deleted'));
				}
				const id = await deleteTool(client, reference, progress);
				return { json: { deleted: true, id, usedBy: progress.notes.usedBy ?? [] } };
			},
		};
	});
}

export const deletionResource: Resource = { operations: [remove] };
