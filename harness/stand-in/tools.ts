import { builtinTools } from './builtins';
import { secretField, type Version } from './contract';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State, type StoredTool } from './state';

type Scope = Pick<Call, 'spaceId'> & Partial<Call>;

export class ToolStore {
	/** Tools in the format of the Get page, by Space ID and tool ID. */
	readonly spaceScoped = new Map<string, Json>();

	private readonly builtins: Json[];

	private readonly byName = new Map<string, StoredTool>();

	constructor(
		private readonly state: State,
		private readonly version: Version,
		private readonly vetUrl: (url: string) => void,
	) {
		this.builtins = builtinTools(version);
		for (const stored of Object.values(state.tools)) this.byName.set(nameKey(stored.tool), stored);
	}

	private get isCurrent() {
		return this.version !== 'unversioned';
	}

	/** A name is looked up in each of `visibleSpaceIds`, and an ID in the request's own Space only. */
	stored(ref: string, { spaceId, visibleSpaceIds = [spaceId] }: Scope): StoredTool | undefined {
		const byId = Object.hasOwn(this.state.tools, ref) ? this.state.tools[ref] : undefined;
		if (!this.isCurrent) return byId;
		if (byId) return byId.tool.spaceId === spaceId ? byId : undefined;
		const named = visibleSpaceIds.map((id) => this.byName.get(nameKey({ spaceId: id, name: ref })));
		return named.find(Boolean);
	}

	get(ref: string, scope: Scope): Json {
		const builtin = this.builtins.find(({ id }) => id === ref);
		return found(builtin ?? this.stored(ref, scope)?.tool, 'tool');
	}

	create(body: Json, spaceId: string): Json {
		const { name, implementation } = body;
		if (
			this.byName.has(nameKey({ spaceId, name })) ||
			this.builtins.some(({ id }) => id === name)
		) {
			throw new Refusal(409, 'tool.name_conflict', `A tool named ${name} already exists`);
		}
		const tool = {
			id: newId('tool'),
			...(this.isCurrent ? { object: 'tool' } : { modes: ['sync', 'async'] }),
			description: '',
			inputSchema: {},
			outputSchema: {},
			runtimeTypes: [],
			...withoutDialect(body),
			spaceId,
			currentRevisionId: newId('trev'),
			implementation: this.shown(implementation),
			...timestamps(),
		};
		const stored = { tool, source: implementation.source, writes: 1 };
		this.state.tools[tool.id] = stored;
		this.byName.set(nameKey(tool), stored);
		return tool;
	}

	update(stored: StoredTool, { currentRevisionId, implementation, ...fields }: Json): Json {
		const { tool } = stored;
		if (currentRevisionId !== tool.currentRevisionId) {
			throw new Refusal(409, 'tool.revision_conflict', 'The tool has changed since it was read');
		}
		if (implementation && implementation.type !== tool.implementation.type) {
			throw new Refusal(400, 'tool.implementation_change_unsupported', 'The type cannot change');
		}
		if (tool.implementation.type === 'workflow' && (fields.inputSchema || fields.outputSchema)) {
			throw new Refusal(400, 'workflow.schema_immutable', 'The schemas cannot change');
		}
		stored.tool = {
			...tool,
			...withoutDialect(fields),
			implementation: implementation ? this.shown(implementation) : tool.implementation,
			currentRevisionId: newId('trev'),
			updatedAt: timestamps().updatedAt,
		};
		stored.source = implementation?.source ?? stored.source;
		stored.writes++;
		return stored.tool;
	}

	delete({ tool }: StoredTool): void {
		delete this.state.tools[tool.id];
		this.byName.delete(nameKey(tool));
	}

	routes(): Route[] {
		const path = '/v1/tools/:ref';
		const custom = (call: Call): StoredTool => {
			if (this.get(call.params.ref, call).implementation.type === 'builtin') {
				throw new Refusal(400, 'tool.builtin_immutable', 'A built-in tool cannot be changed');
			}
			return found(this.stored(call.params.ref, call), 'tool');
		};
		const routes: Route[] = [
			{
				method: 'get',
				path: '/v1/tools',
				query: 'toolPage',
				handle: ({ query, visibleSpaceIds }) => {
					const all = Array.from(this.byName.values(), ({ tool }) => tool);
					const own = all.filter((tool) => visibleSpaceIds.includes(tool.spaceId));
					const { hasMore, ...body } = page([...this.builtins, ...own], query).body;
					return { body: this.isCurrent ? { ...body, hasMore } : body };
				},
			},
			{
				method: 'post',
				path: '/v1/tools',
				body: 'createTool',
				handle: ({ body, spaceId }) => ({ status: 201, body: this.create(body, spaceId) }),
			},
			{
				method: 'get',
				path,
				// BCTRL describes this route as serving custom tools, so it knows no built-in one.
				handle: (call) => ({ body: found(this.stored(call.params.ref, call), 'tool').tool }),
			},
			{
				method: 'patch',
				path,
				body: 'updateTool',
				handle: (call) => ({ body: this.update(custom(call), call.body) }),
			},
			{
				method: 'delete',
				path,
				handle: (call) => {
					const stored = custom(call);
					this.delete(stored);
					const kind = this.isCurrent && { object: 'tool' };
					return { body: { id: stored.tool.id, ...kind, deleted: true } };
				},
			},
		];
		const getPage: Route = {
			method: 'get',
			path: '/v1/spaces/:space/tools/:id',
			handle: ({ params: { space, id } }) => {
				const tool = this.stored(id, { spaceId: space })?.tool;
				const inSpace = tool?.spaceId === space ? tool : undefined;
				return { body: found(this.spaceScoped.get(`${space}/${id}`) ?? inSpace, 'tool') };
			},
		};
		return this.isCurrent ? routes : [...routes, getPage];
	}

	/** Whatever a request leaves out goes back to its default. */
	private shown(implementation: Json): Json {
		const { type, url, timeoutMs = 30_000 } = implementation;
		if (type === 'code') return { type, language: 'typescript', timeoutMs };
		if (type === 'workflow') return { type, workflowId: newId('wf'), versionId: newId('wfv') };
		this.vetUrl(url);
		const field = secretField(this.version);
		const secret = implementation[field] ?? null;
		if (this.isCurrent && secret !== null && !/^secret:[\w./-]+(#\w+)?(@\d+)?$/.test(secret)) {
			throw new Refusal(400, 'secrets.reference_invalid', 'The secret reference is not valid');
		}
		return { type, url, timeoutMs, [field]: secret };
	}
}

/** BCTRL's SDK drops a schema's `$schema`, and its server may too. */
function withoutDialect(body: Json): Json {
	const kept = ([key]: [string, unknown]) => key !== '$schema';
	const schemas = ['inputSchema', 'outputSchema']
		.filter((side) => body[side])
		.map((side) => [side, Object.fromEntries(Object.entries(body[side]).filter(kept))]);
	return { ...body, ...Object.fromEntries(schemas) };
}

const nameKey = ({ spaceId, name }: Json) => `${spaceId}/${name}`;
