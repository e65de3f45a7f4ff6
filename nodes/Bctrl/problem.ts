import {
	NodeApiError,
	NodeOperationError,
	type ExecutionError,
	type ExpressionError,
	type IDataObject,
	type INode,
	type JsonObject,
} from 'n8n-workflow';

/** The facts that a description lists, in this order. */
const FACT_LABELS = {
	code: 'Code',
	browserId: 'Browser ID',
	pageId: 'Page ID',
	callId: 'Tool call ID',
	taskId: 'Task ID',
	fileId: 'File ID',
	requestId: 'Request ID',
};

type Facts = { [Key in keyof typeof FACT_LABELS]?: string } & {
	httpStatus?: number;
	details?: JsonObject;
};

interface Origin {
	/** The reply was BCTRL's own, and not that of a proxy or another server. */
	isBctrl?: boolean;
	/** n8n's error for an expression, from which the editor builds its help. */
	expressionError?: ExpressionError;
}

/** Hides the token in a served tool's URL, which lets anyone run the workflow. */
export const hideToken = (text: string): string =>
	text.replace(/(token(?:=|%3D))[0-9a-f]{64}/g, '$1hidden');

/** What went wrong and what to do about it. Holds chosen fields only, so never the request or the key. */
export class Problem extends Error {
	constructor(
		message: string,
		readonly hint: string,
		readonly facts: Facts = {},
		readonly origin: Origin = {},
	) {
		super(message);
	}

	static from(error: unknown): Problem {
		if (error instanceof Problem) return error;
		const { name, message, description } = error as Error & { description?: string | null };
		const expressionError = name === 'ExpressionError' ? (error as ExpressionError) : undefined;
		return new Problem(message, description ?? '', {}, { expressionError });
	}

	/** The same problem, with more to say. */
	with(hint: string | false | undefined, facts?: Facts): Problem {
		const allFacts = { ...this.facts, ...facts };
		return new Problem(this.message, sentences(this.hint, hint), allFacts, this.origin);
	}

	/** The same problem, with where it was met. */
	at(place: string): Problem {
		return new Problem(`${this.message} (in ${place})`, this.hint, this.facts, this.origin);
	}

	/** The same problem in the user's terms, with BCTRL's words after the fix. */
	reworded(message: string, hint: string): Problem {
		const fullHint = sentences(hint, `BCTRL says: ${this.message}`, this.hint);
		return new Problem(message, fullHint, this.facts, this.origin);
	}

	get explanation(): string {
		const { details } = this.facts;
		return sentences(
			this.hint,
			details && `Details: ${JSON.stringify(details)}`,
			...Object.entries(FACT_LABELS).map(([key, label]) => {
				const fact = this.facts[key as keyof typeof FACT_LABELS];
				return fact && `${label}: ${fact}`;
			}),
		);
	}

	/** For where only one text is shown. */
	get fullText(): string {
		return sentences(this.message, this.explanation);
	}

	/** n8n routes an item to the error output only if it has no keys but `error`, `message` and `details`. */
	toItemJson(): IDataObject {
		return { error: this.message, details: { hint: this.hint, ...this.facts } };
	}

	toNodeError(node: INode, itemIndex?: number): ExecutionError {
		const place = itemIndex === undefined ? '' : ` [item ${itemIndex}]`;
		// With "canceled" in the message, n8n records a Stop instead of a failure and runs no error workflow.
		// A name must not be respelled, so it moves to the description.
		const unnamed = this.message.replace(/"[^"]*"/g, (name) =>
			name.includes('canceled') ? '(see below)' : name,
		);
		const message = unnamed.replaceAll('canceled', 'cancelled') + place;
		const description = sentences(unnamed !== this.message && this.message, this.explanation);
		const { expressionError } = this.origin;
		if (expressionError) return Object.assign(expressionError, { message });

		const options = { message, itemIndex, description: asHtml(description) };
		const { httpStatus } = this.facts;
		// The error reaches error workflows, and a parameter may be a secret's value.
		const bare = { ...node, parameters: {} };
		const error = httpStatus
			? new NodeApiError(bare, {}, { ...options, httpCode: String(httpStatus) })
			: new NodeOperationError(bare, message, options);
		// n8n swaps out any message that holds a system code, as "updatePermissions" holds EPERM.
		error.message = message;
		error.messages = [];
		return error;
	}

	/** For a model or a notice, which get only an error's message. */
	toMessageError(node: INode): ExecutionError {
		return Object.assign(new NodeOperationError({ ...node, parameters: {} }, ''), {
			message: this.fullText,
		});
	}
}

/** For pickers and publishing, where n8n shows the message alone. */
export async function explained<T>(node: INode, work: () => Promise<T>): Promise<T> {
	return work().catch((cause: unknown) => {
		throw Problem.from(cause).toMessageError(node);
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

function withLabel(label: string, { message, hint, facts, origin }: Problem): Problem {
	const joint = origin.expressionError ? ': ' : message.startsWith("'") ? ' > ' : ' ';
	return new Problem(`'${label}'${joint}${message}`, hint, facts, origin);
}

/** Whether BCTRL itself refused a request with this status. */
export const hasStatus = (error: unknown, status: number): error is Problem =>
	error instanceof Problem && error.origin.isBctrl === true && error.facts.httpStatus === status;

/** Whether the thing that a request names is missing, and not its Space, a secret or the route. */
export const isMissing = (error: unknown): error is Problem =>
	hasStatus(error, 404) && !/^(space|secrets|route)\./.test(error.facts.code ?? '');

/** For work whose failure is an answer. */
export function unlessThrown<T>(work: () => T): T | undefined {
	try {
		return work();
	} catch {
		return undefined;
	}
}

/** For `.catch`, where "not found" is an answer. */
export function unlessMissing(error: unknown): undefined {
	if (!isMissing(error)) throw error;
}

/** For `.catch`, where "not found" should name the value, the field and the fix. */
export const ifMissing =
	(message: string, hint: string) =>
	(error: unknown): never => {
		throw isMissing(error) ? error.reworded(message, hint) : error;
	};

/** For `.catch`, where there is more to say. */
export const adding =
	(hint: string | false, facts?: Facts) =>
	(error: unknown): never => {
		throw Problem.from(error).with(hint, facts);
	};

/** The editor renders descriptions, hints and notices as HTML. */
export const asHtml = (text: string): string => text.replaceAll('<', '&lt;');

export function quote(value: unknown): string {
	const shown = JSON.stringify(value) ?? 'empty';
	return shown.length > 60 ? `${shown.slice(0, 60)}…` : shown;
}

const MOST_LISTED = 20;

/** Names for a message. */
export const listed = (names: string[]): string =>
	names.slice(0, MOST_LISTED).join(', ') +
	(names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '');

function sentences(...parts: Array<string | false | undefined>): string {
	return parts
		.filter((part): part is string => Boolean(part))
		.map((part) => (/[.!?]$/.test(part) ? part : `${part}.`))
		.join(' ');
}
