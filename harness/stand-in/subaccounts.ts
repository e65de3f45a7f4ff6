import { accepted } from './agentContract';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, newSpace, newSubaccount, type Json, type State } from './state';

/** With those that a test has made by giving them a Space. */
function allIn(state: State): Json[] {
	for (const { subaccountId: id } of state.spaces) {
		if (id) state.subaccounts[id] ??= newSubaccount({ id, name: id });
	}
	return Object.values(state.subaccounts);
}

/** An archived subaccount is listed unless a filter says otherwise, and keeps its name and external ID. */
export function subaccountRoutes(state: State): Route[] {
	const path = '/v1/subaccounts/:id';

	function active({ params }: Call): Json {
		const subaccount = found(
			allIn(state).find(({ id }) => id === params.id),
			'subaccount',
		);
		if (subaccount.status === 'active') return subaccount;
		throw new Refusal(409, 'subaccount.archived', 'The subaccount is archived');
	}

	function assertFree(body: Json, own?: Json): void {
		const isTaken = (other: Json) =>
			other !== own && ['name', 'externalId'].some((key) => body[key] && body[key] === other[key]);
		if (allIn(state).some(isTaken)) {
			throw new Refusal(409, 'subaccount.conflict', 'The subaccount exists');
		}
	}

	const routes: Route[] = [
		{
			method: 'get',
			path: '/v1/subaccounts',
			query: accepted.subaccountPage,
			handle: ({ query }) =>
				page(
					allIn(state).filter(({ status }) => (query.status ?? status) === status),
					query,
				),
		},
		{
			method: 'post',
			path: '/v1/subaccounts',
			body: accepted.createSubaccount,
			handle({ body }) {
				assertFree(body);
				const id = newId('sub');
				state.spaces.push(newSpace('main', true, id));
				return { status: 201, body: (state.subaccounts[id] = newSubaccount({ ...body, id })) };
			},
		},
		{ method: 'get', path, handle: (call) => ({ body: active(call) }) },
		{
			method: 'patch',
			path,
			body: accepted.updateSubaccount,
			handle(call) {
				const subaccount = active(call);
				assertFree(call.body, subaccount);
				// A limit that an update leaves out is lifted.
				const { limits } = newSubaccount(call.body);
				return { body: Object.assign(subaccount, call.body, { limits }) };
			},
		},
		{
			method: 'post',
			path: `${path}/archive`,
			handle(call) {
				const { id, object } = Object.assign(active(call), { status: 'archived' });
				return { body: { id, object, archived: true } };
			},
		},
	];
	return routes.map((route) => ({
		...route,
		handle(call) {
			if (!call.subaccountId) return route.handle(call);
			throw new Refusal(400, 'auth.subaccount_context_unsupported', 'Send no subaccount');
		},
	}));
}
