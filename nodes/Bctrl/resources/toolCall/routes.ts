import type { JsonObject, JsonValue } from 'n8n-workflow';

import { target } from '../../form/fields';
import type { Client } from '../../http/client';
import { objectWith } from '../../http/request';
import { identifier } from '../../parse/scalars';
import type { Address } from '../../run/reference';
import { activityKind, type Status } from '../activity/kind';

export type ToolCall = {
	id: string;
	tool: string;
	status: Status;
	resultAvailable: boolean;
	error: { code: string; message: string; retryable?: boolean } | null;
	inputRequest: { prompt: string; schema: JsonObject } | null;
};

const idField = target('Tool Call ID', 'toolCallId', {
	required: true,
	placeholder: 'e.g. tc_u3fQ…',
	description: "Found under 'call' in the output of Call and of Get Many",
});

export const calls = activityKind<ToolCall>({
	noun: 'tool call',
	resource: 'toolCall',
	key: 'call',
	root: '/v1/tool-calls',
	isOne: objectWith('id', 'status'),
	idField,
	parseId: identifier,
	usualTimeoutSeconds: 300,
	timeoutHint: "It goes on at BCTRL. Fetch its result with Tool Call > Get, or raise 'Timeout'",
	questionOf: ({ status, inputRequest }) =>
		status === 'awaiting_input' ? (inputRequest?.prompt ?? '') : undefined,
	failureOf: ({ tool, error }) => ({
		subject: `The call of "${tool}"`,
		reason: error?.message,
		code: error?.code,
	}),
});

const isResult = (_body: unknown, status: number): _body is JsonValue => status === 200;

export async function readResult(client: Client, { space, ref }: Address): Promise<JsonValue> {
	const path = `${calls.root}/${encodeURIComponent(ref)}/result`;
	return client.read({ path, space, keepsDigits: true }, isResult);
}
