import { page, type Route } from './route';
import type { State } from './state';

/** The credential test and the pickers' lists. */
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
			handle: ({ query, subaccountId }) =>
				page(
					state.spaces.filter((space) => space.subaccountId === subaccountId),
					query,
				),
		},
	];
	const currentOnly: Route[] = [
		{
			method: 'get',
			path: '/v1/secrets',
			query: 'secretPage',
			handle: ({ query }) =>
				page(
					state.secrets.filter(({ type }) => (query.type ?? type) === type),
					query,
				),
		},
	];
	return isCurrent ? [...everywhere, ...currentOnly] : everywhere;
}
