import { NodeApiError, NodeOperationError } from 'n8n-workflow';
import type { IDataObject, INode, JsonObject } from 'n8n-workflow';

interface Facts {
	httpStatus?: number;
	code?: string;
	requestId?: string;
	callId?: string;
	details?: JsonObject;
}

/** What went wrong and what to do about it. Holds chosen fields only, so never the request or the key. */
export class Problem extends Error {
	constructor(
		message: string,
		readonly hint: string,
		readonly facts: Facts = {},
	) {
		super(message);
	}

	static from(error: unknown): Problem {
		if (error instanceof Problem) return error;
		const { message, description } = error as Error & { description?: string | null };
		return new Problem(message, description ?? '');
	}

	/** The same problem, with more to say. */
	with(hint: string | false, facts?: Facts): Problem {
		return new Problem(this.message, sentences(this.hint, hint), { ...this.facts, ...facts });
	}

	get explanation(): string {
		const { code, requestId, callId, details } = this.facts;
		return sentences(
			this.hint,
			details && `Details: ${JSON.stringify(details)}`,
			code && `Code: ${code}`,
			callId && `Tool call ID: ${callId}`,
			requestId && `Request ID: ${requestId}`,
		);
	}

	/** n8n routes an item to the error output only if it has no keys but `error`, `message` and `details`. */
	toItemJson(): IDataObject {
		return { error: this.message, details: { hint: this.hint, ...this.facts } };
	}

	toNodeError(node: INode, itemIndex: number): Error {
		// With "canceled" in the message, n8n records a Stop instead of a failure and runs no error workflow.
		const message = `${this.message.replaceAll('canceled', 'cancelled')} [item ${itemIndex}]`;
		// The editor renders a description as HTML.
		const options = { message, itemIndex, description: this.explanation.replaceAll('<', '&lt;') };
		const { httpStatus } = this.facts;
		const error = httpStatus
			? new NodeApiError(node, {}, { ...options, httpCode: String(httpStatus) })
			: new NodeOperationError(node, message, options);
		// n8n swaps out any message that holds a system code, as "updatePermissions" holds EPERM.
		error.message = message;
		error.messages = [];
		return error;
	}
}

/** For pickers and publishing, where n8n shows the message alone. */
export async function explained<T>(node: INode, work: () => Promise<T>): Promise<T> {
	return await work().catch((cause: unknown) => {
		const { message, explanation } = Problem.from(cause);
		const error = new NodeOperationError(node, '');
		error.message = sentences(message, explanation);
		throw error;
	});
}

/** Starts the message of any problem in `work` with the label of the field that it concerns. */
export function labelled<T>(label: string, work: () => T): T {
	try {
		return work();
	} catch (error) {
		throw withLabel(label, Problem.from(error));
	}
}

function withLabel(label: string, { message, hint }: Problem): Problem {
	const joint = message.startsWith("'") ? ' > ' : ' ';
	return new Problem(`'${label}'${joint}${message}`, hint);
}

export const hasStatus = (error: unknown, status: number): boolean =>
	error instanceof Problem && error.facts.httpStatus === status;

/** For `.catch`, where "not found" is an answer. */
export function unlessMissing(error: unknown): undefined {
	if (!hasStatus(error, 404)) throw error;
}

function sentences(...parts: Array<string | false | undefined>): string {
	return parts
		.filter((part): part is string => Boolean(part))
		.map((part) => (/[.!?]$/.test(part) ? part : `${part}.`))
		.join(' ');
}
