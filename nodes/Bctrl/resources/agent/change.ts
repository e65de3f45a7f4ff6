import type { Client } from '../../http/client';
import type { ApiRequest } from '../../http/request';
import { quote } from '../../parse/scalars';
import { adding, Problem } from '../../problem';
import { oneAtATime } from '../../run/order';
import { Progress } from '../../run/progress';
import {
	decide,
	DraftInTheWay,
	isAsDecided,
	lacksApproval,
	type Decision,
	type ToolNames,
	type Wanted,
} from './decision';
import { TURN_ON_APPROVE } from './promotion';
import { agentPath, isAgent, readAgent, type Agent } from './routes';

/** How long another worker may take from its update to its promotion. */
const OTHER_WRITER_MS = 2000;

type Action = 'promoted' | 'drafted' | 'unchanged';

export type Done = ToolNames & { action: Action; agent: Agent };

/** By Agent. BCTRL has no revision check to keep two changes apart, so those of this process take turns. */
const inTurn = oneAtATime();

const reread = async (client: Client, { id, spaceId: space }: Agent): Promise<Agent> =>
	await readAgent(client, { space, ref: id, isName: false });

async function decideAfresh(client: Client, agent: Agent, wanted: Wanted): Promise<Decision> {
	const attempt = async (): Promise<Decision> =>
		await decide(client, await reread(client, agent), wanted);
	return await attempt().catch(async (error: unknown) => {
		if (!(error instanceof DraftInTheWay)) throw error;
		await client.pause(OTHER_WRITER_MS);
		return await attempt();
	});
}

/** Throws if the change cannot be made. The Agent may have been read in the middle of another change. */
export async function checkChange(client: Client, agent: Agent, wanted: Wanted): Promise<Decision> {
	return await decide(client, agent, wanted).catch(
		async () => await inTurn(agent.id, async () => await decideAfresh(client, agent, wanted)),
	);
}

export const needsApproval = ({ name }: Agent): Problem =>
	new Problem(
		`The Agent ${quote(name)} needs approval for a new version`,
		`If this workflow may give it, ${TURN_ON_APPROVE}`,
	);

/** What `changeAgent` would give, and what would stop it. */
export async function previewChange(
	client: Client,
	agent: Agent,
	wanted: Wanted,
	refusal?: Problem,
): Promise<Done & { dryRun: true; blocked?: string }> {
	const unlimited = { ...wanted, replaceDraft: true, mayDrop: undefined };
	const { tools, needs } = await decide(client, agent, unlimited);
	const isChange = needs !== 'nothing';
	const blocked = refusal ?? (isChange && lacksApproval(agent, wanted) && needsApproval(agent));
	const action = !isChange ? 'unchanged' : wanted.promote ? 'promoted' : 'drafted';
	return {
		action,
		...(blocked && { blocked: blocked.fullText }),
		...tools.names,
		agent,
		dryRun: true,
	};
}

/** Makes the change in one new version, unless the Agent or a draft has it. */
export async function changeAgent(
	client: Client,
	known: Agent,
	wanted: Wanted,
	progress: Progress<{ names: ToolNames; action: Action }> = new Progress(),
): Promise<Done> {
	const { notes } = progress;
	if (notes.action && notes.names) {
		return { action: notes.action, ...notes.names, agent: await reread(client, known) };
	}
	return await inTurn(known.id, async () => {
		const decision = await decideAfresh(client, known, wanted);
		const { agent, tools, needs } = decision;
		// An earlier try may have got through without hearing so.
		const wasOurs = needs === 'nothing' && wanted.promote && progress.hasEffect;
		const names = (notes.names = (wasOurs && notes.names) || tools.names);
		const done = (action: Action, current: Agent): Done => {
			notes.action = action;
			return { action, ...names, agent: current };
		};
		if (needs === 'nothing') return done(wasOurs ? 'promoted' : 'unchanged', agent);

		const drafted = needs === 'version' ? await addDraft(client, decision, progress) : agent;
		if (!wanted.promote) return done('drafted', drafted);
		// BCTRL may take an API key for a person, and let it promote.
		if (lacksApproval(agent, wanted)) {
			throw new Problem(
				`${whereChangeIs(drafted)}, which needs approval`,
				`Promote it in BCTRL. Or, to let this node approve, ${TURN_ON_APPROVE}`,
			);
		}
		return done('promoted', await promote(client, drafted, decision, progress));
	});
}

const whereChangeIs = ({ name, latestVersion }: Agent): string =>
	`The change to the Agent ${quote(name)} is in a draft, version ${latestVersion}`;

async function addDraft(
	client: Client,
	{ agent, tools, settings }: Decision,
	progress: Progress,
): Promise<Agent> {
	const { id, name, spaceId: space, latestVersion, promotedVersion } = agent;
	// Every setting is sent, as BCTRL does not say which version it takes the others from.
	const body = { ...settings, tools: tools.ids };
	const request: ApiRequest = { method: 'PATCH', path: agentPath(id), space, body };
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
	drafted: Agent,
	decision: Decision,
	progress: Progress,
): Promise<Agent> {
	const { id, name, spaceId: space, latestVersion: draft } = drafted;
	const path = `${agentPath(id)}/versions/${draft}/promote`;
	const agent = await client
		.write({ method: 'POST', path, space, body: {} }, isAgent, progress.step(`promote${draft}`))
		.catch((error: unknown) => {
			const problem = Problem.from(error);
			const where = whereChangeIs(drafted);
			throw problem.facts.code === 'agent.promotion_approval_required'
				? problem.reworded(`${where}, which this key may not approve`, 'Promote it in BCTRL')
				: problem.with(`${where}. Running this again promotes it`);
		});
	if (isAsDecided(agent.version, decision)) return agent;
	throw new Problem(
		`BCTRL took version ${draft} of the Agent ${quote(name)}, but the Agent does not have the tools and settings that were sent`,
		'Look at its versions in BCTRL',
	);
}
