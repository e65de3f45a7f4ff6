import type { IDataObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { adding, Problem, quote } from '../../problem';
import { oneAtATime } from '../../run/order';
import { Progress } from '../../run/progress';
import {
	changeOf,
	decide,
	DraftInTheWay,
	isAsDecided,
	report,
	type Change,
	type Wanted,
} from './decision';
import { lacksApproval, needsApproval, TURN_ON_APPROVE } from './promotion';
import { agentPath, isAgent, readAgent, readVersion, type Agent } from './routes';

/** How long another worker may take from its update to its promotion. */
const OTHER_WRITER_MS = 2000;

/** By Agent. BCTRL has no revision check to keep two changes apart, so those of this process take turns. */
const inTurn = oneAtATime();

const reread = (client: Client, { id, spaceId: space }: Agent): Promise<Agent> =>
	readAgent(client, { space, ref: id, isName: false });

async function decideAfresh(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	const attempt = async () => decide(client, await reread(client, agent), wanted);
	return attempt().catch(async (error: unknown) => {
		if (!(error instanceof DraftInTheWay)) throw error;
		await client.pause(OTHER_WRITER_MS);
		return attempt();
	});
}

/** Throws if the change cannot be made. The Agent may have been read in the middle of another change. */
export async function checkChange(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	return decide(client, agent, wanted).catch(async () =>
		inTurn(agent.id, () => decideAfresh(client, agent, wanted)),
	);
}

/** Makes the change in one new version, unless the Agent or a draft has it, or this is a dry run. */
export async function changeAgent(
	client: Client,
	known: Agent,
	wanted: Wanted,
	progress: Progress<{ from: number; action: string }> = new Progress(),
): Promise<IDataObject> {
	const { notes } = progress;
	/** Compares with the version that was promoted before the try that made the change. */
	async function done(action: string, agent: Agent, before = agent): Promise<IDataObject> {
		notes.action = action;
		const version = await readVersion(client, before, notes.from ?? before.promotedVersion);
		const change = await changeOf(client, { ...before, version }, wanted);
		return { action, ...report(change, agent, false) };
	}
	if (notes.action) return done(notes.action, await reread(client, known));
	const change = await changeOf(client, known, wanted);
	const isChange = wanted.version || wanted.coversDrafts || !isAsDecided(known.version, change);
	if (wanted.dryRun) {
		const unapproved = isChange && lacksApproval(known, wanted) && needsApproval(known);
		const blocked =
			wanted.refusal ??
			(await checkChange(client, known, wanted).then(() => unapproved, Problem.from));
		const action = !isChange ? 'unchanged' : wanted.promote ? 'promoted' : 'drafted';
		return {
			action,
			...(blocked && { blocked: blocked.fullText }),
			...report(change, known, true),
		};
	}
	if (!isChange && !progress.hasEffect) return done('unchanged', known);
	return inTurn(known.id, async () => {
		const decision = await decideAfresh(client, known, wanted);
		const { agent } = decision;
		const isLive = decision.number === agent.promotedVersion;
		// An earlier try may have got through without hearing so.
		if (isLive && wanted.promote && progress.hasEffect) return done('promoted', agent);
		notes.from = agent.promotedVersion;
		if (isLive) return done('unchanged', agent);

		const drafted = decision.number ? agent : await addDraft(client, decision, progress);
		if (!wanted.promote) return done('drafted', drafted, agent);
		const number = decision.number ?? drafted.latestVersion;
		// BCTRL may take an API key for a person, and let it promote.
		if (lacksApproval(agent, wanted)) {
			throw new Problem(
				`${whereChangeIs(agent, number)}, which needs approval`,
				`Promote it in BCTRL. Or, to let this node approve, ${TURN_ON_APPROVE}`,
			);
		}
		return done('promoted', await promote(client, decision, number, progress), agent);
	});
}

const whereChangeIs = ({ name, promotedVersion }: Agent, number: number): string =>
	`The change to the Agent ${quote(name)} is in ${number > promotedVersion ? 'a draft, ' : ''}version ${number}`;

async function addDraft(client: Client, change: Change, progress: Progress): Promise<Agent> {
	const { id, name, spaceId: space, latestVersion, promotedVersion } = change.agent;
	// Every setting is sent, as BCTRL does not say which version it takes the others from.
	const request = { method: 'PATCH', path: agentPath(id), space, body: change.next } as const;
	const drafted = await client
		.write(request, isAgent, progress.step(`after${latestVersion}`))
		.catch(adding(`It concerns the Agent ${quote(name)}`));
	if (drafted.latestVersion === latestVersion + 1 && drafted.promotedVersion === promotedVersion) {
		return drafted;
	}
	throw new Problem(
		`Someone else changed the Agent ${quote(name)} at the same moment, so version ${drafted.latestVersion} was not promoted`,
		'That draft has this change, but not the other. In BCTRL, promote a version with all that you want to keep, then run this again',
	);
}

async function promote(
	client: Client,
	decision: Change,
	draft: number,
	progress: Progress,
): Promise<Agent> {
	const { id, name, spaceId: space } = decision.agent;
	const path = `${agentPath(id)}/versions/${draft}/promote`;
	const agent = await client
		.write({ method: 'POST', path, space, body: {} }, isAgent, progress.step(`promote${draft}`))
		.catch((error: unknown) => {
			const problem = Problem.from(error);
			const where = whereChangeIs(decision.agent, draft);
			throw problem.facts.code === 'agent.promotion_approval_required'
				? problem.reworded(`${where}, which this key may not approve`, 'Promote it in BCTRL')
				: problem.with(`${where}. Running this again promotes it`);
		});
	if (isAsDecided(agent.version, decision)) return agent;
	throw new Problem(
		`The Agent ${quote(name)} does not have the tools and settings of version ${draft}`,
		'Look at its versions in BCTRL',
	);
}
