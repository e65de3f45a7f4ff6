import { accepted } from './agentContract';
import { found, page, Refusal, type Call, type Route } from './route';
import { newSecret, newSpace, type Json, type State } from './state';
import { subaccountRoutes } from './subaccounts';

const ownedBy = ({ subaccountId }: Call, entries: Json[]): Json[] =>
	entries.filter((entry) => (entry.subaccountId ?? null) === subaccountId);

const own = (call: Call, entries: Json[], kind: string): Json =>
	found(
		ownedBy(call, entries).find(({ id }) => id === call.params.id),
		kind,
	);

const withoutValue = (secret: Json) => ({ ...secret, value: undefined });

/** How long a deleted Space is still listed, and holds its name. */
const DELETION_MS = 3000;

/** Its tools stay behind, as BCTRL does not list them among what goes. */
function deleteSpace(state: State, space: Json): void {
	if (space.isDefault) throw new Refusal(409, 'space.default_not_deletable', 'It is the default');
	if (space.status !== 'active') throw new Refusal(409, 'space.deleting', 'It is being deleted');
	space.status = 'deleting';
	for (const [id, { agent }] of Object.entries(state.agents)) {
		if (agent.spaceId === space.id) delete state.agents[id];
	}
	for (const [id, { file }] of Object.entries(state.files)) {
		if (file.spaceId === space.id) delete state.files[id];
	}
	const finish = () => (state.spaces = state.spaces.filter((each) => each !== space));
	setTimeout(finish, DELETION_MS).unref();
}

/** A Space reaches only the secrets that it allows outright, and does not deny. */
export function mayUseSecret({ environment }: Json, reference: string): boolean {
	const path = `${reference.replace(/^secret:|[#@].*/g, '')}/`;
	const { allow = [], deny = [] } = environment?.secrets ?? {};
	const covers = (prefix: string) => path.startsWith(`${prefix}/`);
	return allow.some(covers) && !deny.some(covers);
}

/** What belongs to an organization or a subaccount as a whole. */
export function accountRoutes(state: State, isCurrent: boolean): Route[] {
	const everywhere: Route[] = [
		{
			method: 'get',
			path: '/v1/auth/whoami',
			handle: ({ subaccountId, spaceId }) => ({
				body: {
					...(isCurrent && { object: 'identity' }),
					organizationId: 'org_stand_in',
					scope: 'organization',
					plan: 'developer',
					subaccountId,
					defaultSpaceId: spaceId,
					effectiveScope: { subaccountId, defaultSpaceId: spaceId },
				},
			}),
		},
		{
			method: 'get',
			path: '/v1/spaces',
			query: 'page',
			handle: (call) => page(ownedBy(call, state.spaces), call.query),
		},
	];
	const space = (call: Call) => own(call, state.spaces, 'space');
	const capOf = ({ id }: Json) => ({
		body: {
			object: 'spending_cap',
			scope: 'space',
			spaceId: id,
			currency: 'USD',
			amount: state.spendingCaps[id] ?? null,
		},
	});
	const currentOnly: Route[] = [
		...subaccountRoutes(state),
		{
			method: 'post',
			path: '/v1/spaces',
			body: accepted.createSpace,
			handle(call) {
				const { name, environment = {} } = call.body;
				const { maxSpaces } = state.subaccounts[call.subaccountId ?? '']?.limits ?? {};
				if (ownedBy(call, state.spaces).length >= (maxSpaces ?? Infinity)) {
					throw new Refusal(400, 'subaccount.space_limit_reached', 'No more Spaces are allowed');
				}
				if (ownedBy(call, state.spaces).some((space) => space.name === name)) {
					throw new Refusal(409, 'space.name_conflict', 'The name is taken');
				}
				state.spaces.push({ ...newSpace(name, false, call.subaccountId), environment });
				return { status: 201, body: state.spaces.at(-1) };
			},
		},
		{ method: 'get', path: '/v1/spaces/:id', handle: (call) => ({ body: space(call) }) },
		{
			method: 'patch',
			path: '/v1/spaces/:id',
			body: accepted.updateSpace,
			// An environment replaces the old one whole.
			handle: (call) => ({ body: Object.assign(space(call), call.body) }),
		},
		{
			method: 'delete',
			path: '/v1/spaces/:id',
			query: 'wait',
			handle(call) {
				deleteSpace(state, space(call));
				return { body: space(call) };
			},
		},
		{ method: 'get', path: '/v1/spaces/:id/spending-cap', handle: (call) => capOf(space(call)) },
		{
			method: 'patch',
			path: '/v1/spaces/:id/spending-cap',
			body: accepted.spendingCap,
			handle(call) {
				state.spendingCaps[space(call).id] = call.body.amount;
				return capOf(space(call));
			},
		},
		{
			method: 'get',
			path: '/v1/secrets',
			query: accepted.secretPage,
			handle(call) {
				const { query } = call;
				const secrets = ownedBy(call, state.secrets).filter(
					({ type, path }) => (query.type ?? type) === type && path.startsWith(query.prefix ?? ''),
				);
				return page(secrets.map(withoutValue), query);
			},
		},
		{
			method: 'post',
			path: '/v1/secrets',
			body: accepted.createSecret,
			handle(call) {
				if (ownedBy(call, state.secrets).some(({ path }) => path === call.body.path)) {
					throw new Refusal(409, 'secrets.conflict', 'The path is taken');
				}
				state.secrets.push(newSecret({ ...call.body, subaccountId: call.subaccountId }));
				return { status: 201, body: withoutValue(state.secrets.at(-1)) };
			},
		},
		{
			method: 'patch',
			path: '/v1/secrets/:id',
			body: accepted.updateSecret,
			handle(call) {
				const secret = own(call, state.secrets, 'secrets');
				Object.assign(secret, call.body, { version: secret.version + 1 });
				return { body: withoutValue(secret) };
			},
		},
		{
			method: 'delete',
			path: '/v1/secrets/:id',
			handle(call) {
				const secret = own(call, state.secrets, 'secrets');
				state.secrets.splice(state.secrets.indexOf(secret), 1);
				return { body: { ...withoutValue(secret), deleted: true } };
			},
		},
	];
	return isCurrent ? [...everywhere, ...currentOnly] : everywhere;
}
