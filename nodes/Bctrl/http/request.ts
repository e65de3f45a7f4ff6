import type { IDataObject, JsonObject } from 'n8n-workflow';

import { isObject } from '../json';

export interface ApiRequest {
	method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
	path: string;
	space?: string;
	query?: { wait?: number } & IDataObject;
	body?: unknown;
	/** Stop aborts a request, unless it is to `finish` once on its way, or to `send` regardless. */
	onStop?: 'finish' | 'send';
}

export interface Reply {
	statusCode: number;
	headers: Record<string, string | undefined>;
	body: string;
}

/** Tells the JSON that a route promises from whatever else a server or proxy may send. */
export type Expected<T> = (body: unknown, status: number) => body is T;

/** A tool, by ID or name, in a Space or else in the key's default one. */
export interface Target {
	space?: string;
	ref: string;
	isName: boolean;
}

/** Whether a Space or tool is given by its ID rather than its name. */
export const isId = (ref: string): boolean => /^(sp|tool)_u?[\w-]{22}$/.test(ref);

export type Implementation = {
	type: string;
	url?: string;
	timeoutMs?: number;
	authSecret?: string | null;
	authSecretName?: string | null;
};

export type Tool = {
	id: string;
	name: string;
	description: string | null;
	spaceId: string | null;
	currentRevisionId?: string | null;
	implementation?: Implementation;
	/** What the oldest unversioned servers return in place of `implementation`. */
	execution?: Implementation;
	inputSchema: JsonObject;
	outputSchema: JsonObject;
	runtimeTypes?: string[];
	modes?: string[];
	updatedAt?: string;
};

export const implementationOf = (tool: Tool): Implementation =>
	tool.implementation ?? tool.execution ?? { type: 'unknown' };

export const CALL_STATUSES = [
	'queued',
	'running',
	'awaiting_input',
	'succeeded',
	'failed',
	'canceled',
	'unknown',
] as const;

export type ToolCall = {
	id: string;
	tool: string;
	status: (typeof CALL_STATUSES)[number];
	finishedAt: string | null;
	resultAvailable: boolean;
	error: { code: string; message: string } | null;
	inputRequest: { schema: JsonObject } | null;
};

export type Subscription = {
	id: string;
	url: string;
	events: string[];
	enabled: boolean;
};

/** Expects an object with text under each of these keys. */
export const objectWith =
	<T>(...keys: Array<keyof T & string>) =>
	(body: unknown): body is T =>
		isObject(body) && keys.every((key) => typeof body[key] === 'string');

export const isTool = objectWith<Tool>('id', 'name');
export const isToolCall = objectWith<ToolCall>('id', 'status');

export const isDeletion = (body: unknown): body is { id: string } =>
	isObject(body) && typeof body.id === 'string' && body.deleted === true;
