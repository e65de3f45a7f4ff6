import { accepted } from './agentContract';
import { found, page, Refusal, type Call, type Route } from './route';
import { newSecret, newSpace, type Json, type State } from './state';

const ownedBy = ({ subaccountId }: Call, entries: Json[]): Json[] =>
	entries.filter((entry) => (entry.subaccountId ?? null) === subaccountId);

const own = (call: Call, entries: Json[], kind: string): Json =>
	found(
		ownedBy(call, entries).find(({ id }) => id === call.params.id),
		kind,
	);

const withoutValue = (secret: Json) => ({ ...secret, value: undefined });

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
	const currentOnly: Route[] = [
		{
			method: 'get',
			path: '/v1/subaccounts',
			query: accepted.subaccountPage,
			handle({ subaccountId, query }) {
				if (subaccountId) {
					throw new Refusal(400, 'auth.subaccount_context_unsupported', 'Send no subaccount');
				}
				const ids = new Set(state.spaces.flatMap((space) => space.subaccountId ?? []));
				const all = [...ids].map((id) => ({
					id,
					object: 'subaccount',
					name: id,
					status: 'active',
				}));
				return page(query.status === 'archived' ? [] : all, query);
			},
		},
		{
			method: 'post',
			path: '/v1/spaces',
			body: accepted.createSpace,
			handle(call) {
				const { name } = call.body;
				if (ownedBy(call, state.spaces).some((space) => space.name === name)) {
					throw new Refusal(409, 'space.name_conflict', 'The name is taken');
				}
				state.spaces.push(newSpace(name, false, call.subaccountId));
				return { status: 201, body: state.spaces.at(-1) };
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
		...(['spaces', 'secrets'] as const).map((kind): Route => ({
			method: 'delete',
			path: `/v1/${kind}/:id`,
			handle(call) {
				const entry = own(call, state[kind], kind);
				state[kind].splice(state[kind].indexOf(entry), 1);
				return { body: { id: entry.id, deleted: true } };
			},
		})),
	];
	return isCurrent ? [...everywhere, ...currentOnly] : everywhere;
}
