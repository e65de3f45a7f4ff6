import type { JsonObject } from 'n8n-workflow';

import { isObject } from '../json';
import { Problem } from '../problem';
import type { ApiRequest, Reply, Target } from './request';

/** Every way in which the two API versions differ. */
export interface ApiVersion {
	name: string;
	headers: Record<string, string>;
	/** Whether a write carries an `Idempotency-Key`, and so may be sent again. */
	idempotentWrites: boolean;
	/** Whether a custom tool's name works in a path. Otherwise it is looked up in the list. */
	namesInPaths: boolean;
	/** Whether the list shows a tool just as Get does. */
	listMatchesGet: boolean;
	secretField: 'authSecret' | 'authSecretName';
	lacks: Feature[];
	secretReference(typed: string): string;
	getPath(target: Target): string;
	/** Moves the Space to where this version reads it. What is left in `space` goes in a header. */
	placeSpace(request: ApiRequest): ApiRequest;
}

export type Feature =
	'modes' | 'the runtime type "spreadsheet"' | 'tool calls' | 'triggers' | 'a list of secrets';

export const toolPath = (ref: string): string => `/v1/tools/${encodeURIComponent(ref)}`;

const current: ApiVersion = {
	name: '2026-10-03',
	headers: { 'BCTRL-Version': '2026-10-03' },
	idempotentWrites: true,
	namesInPaths: true,
	listMatchesGet: true,
	secretField: 'authSecret',
	lacks: ['modes', 'the runtime type "spreadsheet"'],
	secretReference(typed) {
		if (typed.startsWith('secret:')) return typed;
		if (/^[\w.-]+(\/[\w.-]+)*$/.test(typed)) return `secret:${typed}#value`;
		// The value is not shown: it may be the secret itself.
		throw new Problem(
			'is neither the path of a secret nor a reference to one',
			'Store the secret in BCTRL and enter its path, such as webhooks/crm, or a reference, such as secret:webhooks/crm#value',
		);
	},
	getPath: ({ ref }) => toolPath(ref),
	placeSpace: (request) => request,
};

const unversioned: ApiVersion = {
	name: 'unversioned',
	headers: {},
	idempotentWrites: false,
	namesInPaths: false,
	listMatchesGet: false,
	secretField: 'authSecretName',
	lacks: ['tool calls', 'triggers', 'a list of secrets'],
	secretReference: (typed) => typed,
	getPath: ({ space, ref }) =>
		space
			? `/v1/spaces/${encodeURIComponent(space)}/tools/${encodeURIComponent(ref)}`
			: toolPath(ref),
	placeSpace({ space: spaceId, ...request }) {
		if (!spaceId || request.path !== '/v1/tools') return request;
		return request.method === 'GET'
			? { ...request, query: { ...request.query, spaceId } }
			: { ...request, body: { ...(request.body as JsonObject), spaceId } };
	},
};

export const versions = [current, unversioned];

export function requireFeature(version: ApiVersion, feature: Feature): void {
	if (!version.lacks.includes(feature)) return;
	const other = version === current ? unversioned : current;
	throw new Problem(
		`The API version "${version.name}" does not support ${feature}`,
		`Do without, or set the credential's 'API Version' to "${other.name}" if the server speaks it`,
	);
}

/** Only a server with dated versions names one in its replies. */
export function mismatchHint(version: ApiVersion, { headers }: Reply): string {
	const spoken = headers['bctrl-version'] ? current : unversioned;
	if (spoken === version) return '';
	return `The server seems to speak another API version: try "${spoken.name}" as the credential's 'API Version'`;
}

/** Reads the nested and the flat envelope alike, since the setting may be wrong. */
export function readEnvelope(body: unknown): JsonObject | undefined {
	if (!isObject(body)) return undefined;
	if (typeof body.error === 'string') return { ...body, message: body.error };
	return isObject(body.error) ? body.error : undefined;
}
