import type { IDataObject, JsonObject, JsonValue } from 'n8n-workflow';

import type { Client } from '../../http/client';
import type { List } from '../../http/pager';
import { objectWith, type ApiRequest } from '../../http/request';
import type { WriteRecord } from '../../http/writeRecord';
import { quote } from '../../parse/scalars';
import { ifMissing } from '../../problem';
import type { Reference } from '../../run/reference';
import type { Activity } from '../../run/waiting';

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
	createdAt: string;
	resultAvailable: boolean;
	error: { code: string; message: string; retryable?: boolean } | null;
	inputRequest: { prompt: string; schema: JsonObject; viewUrl?: string | null } | null;
};

export const isToolCall = objectWith<ToolCall>('id', 'status');

export const isOver = ({ status }: Pick<ToolCall, 'status'>): boolean =>
	!['queued', 'running', 'awaiting_input'].includes(status);

const callPath = (id: string): string => `/v1/tool-calls/${encodeURIComponent(id)}`;

const noSuchCall = (id: string): ((error: unknown) => never) =>
	ifMissing(
		`There is no tool call with the ID ${quote(id)}`,
		"Check 'Tool Call ID', and that 'Space' is the one that the call was made in",
	);

export const callList = (space: string | undefined, query: IDataObject): List<ToolCall> => ({
	path: '/v1/tool-calls',
	space,
	query,
	isEntry: isToolCall,
});

export const callActivity = (client: Client, space?: string): Activity<ToolCall> => ({
	noun: 'tool call',
	read: async (id, settings) =>
		await client.read({ ...settings, path: callPath(id), space }, isToolCall).catch(noSuchCall(id)),
	cancel: async (id, settings) =>
		await writeToCall(client, { space, ref: id }, { ...settings, route: 'cancel' }),
	stateOf: (call) => ({
		status: call.status,
		isOver: isOver(call),
		question: call.status === 'awaiting_input' ? (call.inputRequest?.prompt ?? '') : undefined,
	}),
	factsOf: (callId) => ({ callId }),
	timeoutHint: "It goes on at BCTRL. Fetch its result with Tool Call > Get, or raise 'Timeout'",
});

/** Cancels or answers a call. If an earlier try did, it only reads the call. */
export async function writeToCall(
	client: Client,
	{ space, ref: id }: Omit<Reference, 'isName'>,
	{ route, ...settings }: { route: 'cancel' | 'respond' } & Pick<ApiRequest, 'body' | 'onStop'>,
	record?: WriteRecord,
): Promise<ToolCall> {
	if (record?.resultId) return await callActivity(client, space).read(id, {});
	const request: ApiRequest = {
		...settings,
		method: 'POST',
		path: `${callPath(id)}/${route}`,
		space,
	};
	return await client.write(request, isToolCall, record).catch(noSuchCall(id));
}

const isResult = (_body: unknown, status: number): _body is JsonValue => status === 200;

export async function readResult(
	client: Client,
	id: string,
	settings: Pick<ApiRequest, 'space' | 'deadline'>,
): Promise<JsonValue> {
	const request = { ...settings, path: `${callPath(id)}/result`, keepsDigits: true };
	return await client.read(request, isResult);
}
