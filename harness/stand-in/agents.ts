import { accepted } from './agentContract';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';
import type { ToolStore } from './tools';

type Stored = State['agents'][string];

const DEFAULT_SCOPE = {
	budgetUsd: null,
	capabilities: ['*'],
	maxConcurrentRuntimes: 3,
	spaces: [],
};
const DEFAULTS = {
	model: 'stand-in/model',
	instructions: '',
	memory: 'space_notes',
	requireApprovalForPromotion: true,
	tools: [],
};

const MODELS = [
	{ id: 'maker/large', displayName: 'Large', status: 'supported' },
	{ id: 'maker/small', displayName: 'Small', status: 'supported' },
	{ id: DEFAULTS.model, displayName: 'Stand-in', status: 'recommended' },
	{ id: 'maker/private', displayName: 'Private', status: 'supported', managed: false },
	{ id: 'maker/plain', displayName: 'Plain', status: 'supported', supportsTools: false },
].map((model) => ({ managed: true, supportsTools: true, ...model }));

export class AgentStore {
	/** An organization key counts as a person for secrets, so it probably does here. */
	keyMayApprove = true;

	constructor(
		private readonly state: State,
		private readonly tools: ToolStore,
	) {}

	/** Adds an Agent directly, as if someone had in BCTRL. It needs no approval unless told. */
	create(name: string, spaceId: string, settings: Json = {}): Stored {
		const agent = { id: newId('agt'), object: 'agent', name, spaceId, metadata: null };
		const stored: Stored = { agent: { ...agent, ...timestamps() }, versions: [] };
		this.addVersion(stored, { requireApprovalForPromotion: false, ...settings });
		this.promote(stored, 1);
		return (this.state.agents[agent.id] = stored);
	}

	/** Whatever an update leaves out goes back to its default, and an update always adds a version. */
	addVersion({ agent, versions }: Stored, settings: Json): void {
		if (
			!MODELS.some(
				({ id, supportsTools }) => supportsTools && id === (settings.model ?? DEFAULTS.model),
			)
		) {
			throw new Refusal(400, 'agent.model_not_supported', 'The model is not supported');
		}
		const toolIds = settings.tools?.map((ref: string) => this.tools.get(ref, agent).id);
		agent.latestVersion = versions.push({
			...{ id: newId('aver'), object: 'agent.version', agentId: agent.id },
			...{ ...DEFAULTS, ...settings, tools: toolIds ?? [] },
			scope: { ...DEFAULT_SCOPE, ...settings.scope },
			version: versions.length + 1,
			createdAt: timestamps().createdAt,
		});
	}

	promote(stored: Stored, number: number): void {
		Object.assign(stored.agent, { promotedVersion: number, version: this.version(stored, number) });
	}

	version({ versions }: Stored, number: number): Json {
		if (versions[number - 1]) return versions[number - 1];
		throw new Refusal(404, 'agent.version_not_found', 'The version was not found');
	}

	/** A name is looked up in each of `visibleSpaceIds`, and an ID in the request's own Space only. */
	get(ref: string, { spaceId, visibleSpaceIds }: Call): Stored {
		const all = Object.values(this.state.agents);
		const named = visibleSpaceIds.map((id) =>
			all.find(({ agent }) => agent.name === ref && agent.spaceId === id),
		);
		const byId = all.find(({ agent }) => agent.id === ref && agent.spaceId === spaceId);
		return found(byId ?? named.find(Boolean), 'agent');
	}

	routes(): Route[] {
		const path = '/v1/agents/:ref';
		const stored = (call: Call) => this.get(call.params.ref, call);
		return [
			{
				method: 'get',
				path: '/v1/agents',
				query: accepted.agentPage,
				handle: ({ query, visibleSpaceIds }) => {
					const agents = Object.values(this.state.agents).map(({ agent }) => agent);
					const isWanted = ({ name, spaceId }: Json) =>
						visibleSpaceIds.includes(spaceId) && (query.name ?? name) === name;
					return page(agents.filter(isWanted), query);
				},
			},
			{
				method: 'get',
				path: '/v1/ai/models',
				query: 'page',
				handle: ({ query }) => page(MODELS, query),
			},
			{
				method: 'post',
				path: '/v1/agents',
				body: accepted.createAgent,
				handle: ({ body: { name, ...settings }, spaceId }) => {
					const agents = Object.values(this.state.agents).map(({ agent }) => agent);
					if (agents.some((agent) => agent.name === name && agent.spaceId === spaceId)) {
						throw new Refusal(409, 'agent.name_conflict', 'The name is taken');
					}
					const { agent } = this.create(name, spaceId, { ...DEFAULTS, ...settings });
					return { status: 201, body: agent };
				},
			},
			{
				method: 'delete',
				path,
				handle: (call) => {
					const { id } = stored(call).agent;
					delete this.state.agents[id];
					return { body: { id, deleted: true } };
				},
			},
			{ method: 'get', path, handle: (call) => ({ body: stored(call).agent }) },
			{
				method: 'patch',
				path,
				body: accepted.updateAgent,
				handle: (call) => {
					const { agent } = stored(call);
					const { name = agent.name, metadata = agent.metadata, ...settings } = call.body;
					this.addVersion(stored(call), settings);
					return { body: Object.assign(agent, { name, metadata }) };
				},
			},
			{
				method: 'get',
				path: `${path}/versions`,
				query: 'page',
				handle: (call) => page(stored(call).versions, call.query),
			},
			{
				method: 'get',
				path: `${path}/versions/:number`,
				handle: (call) => ({ body: this.version(stored(call), Number(call.params.number)) }),
			},
			{
				method: 'post',
				path: `${path}/versions/:number/promote`,
				body: accepted.empty,
				handle: (call) => {
					const number = Number(call.params.number);
					const both = [stored(call).agent.version, this.version(stored(call), number)];
					// Either version's setting is enough.
					if (!this.keyMayApprove && both.some((version) => version.requireApprovalForPromotion)) {
						throw new Refusal(403, 'agent.promotion_approval_required', 'A person must promote');
					}
					this.promote(stored(call), number);
					return { body: stored(call).agent };
				},
			},
		];
	}
}
