import { Problem } from '../problem';
import type { Reply } from './request';

export interface ApiVersion {
	name: string;
	/** Only a dated version takes the version, Space and idempotency headers. */
	isDated: boolean;
}

const current: ApiVersion = { name: '2026-10-03', isDated: true };
const unversioned: ApiVersion = { name: 'unversioned', isDated: false };

export const versions = [current, unversioned];

export function unsupported(version: ApiVersion, feature: string): Problem {
	const other = version.isDated ? unversioned : current;
	return new Problem(
		`The API version "${version.name}" does not support ${feature}`,
		`Do without, or set the credential's 'API Version' to "${other.name}" if the server speaks it`,
	);
}

export function requireDated(version: ApiVersion, feature: string): void {
	if (!version.isDated) throw unsupported(version, feature);
}

/** The routes for managing tools, which are all that we know of the unversioned API. */
const UNVERSIONED_ROUTE = /^\/v1\/(auth\/|spaces|tools(\/[^/]+)?$)/;

export const hasRoute = ({ isDated }: ApiVersion, path: string): boolean =>
	isDated || UNVERSIONED_ROUTE.test(path);

export function assertHasRoute(version: ApiVersion, path: string): void {
	if (!hasRoute(version, path)) throw unsupported(version, 'more than managing tools');
}

/** Only a server with dated versions names one in its replies. */
export function mismatchHint(version: ApiVersion, { headers }: Reply): string {
	const spoken = headers['bctrl-version'] ? current : unversioned;
	if (spoken === version) return '';
	return `The server seems to speak another API version: try "${spoken.name}" as the credential's 'API Version'`;
}
