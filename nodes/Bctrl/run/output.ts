import type { IBinaryKeyData, IDataObject } from 'n8n-workflow';

import { isObject } from '../json';
import { hideToken } from '../problem';

/** One of an operation's results. BCTRL's objects go in whole, each under its key in `VIEWS`. */
export interface Output {
	json: IDataObject;
	binary?: IBinaryKeyData;
	/** What a model is told, as it sees no binary data. */
	inPlaceOfBinary?(): IDataObject | Promise<IDataObject>;
}

interface View {
	/** The paths of what gives access to something. */
	withheld?: string[];
	/** The path of a message that may quote a served tool's URL. */
	message?: string;
	/** The paths of all that a model gets. */
	forModel: string[];
}

const QUESTION_LINK = 'inputRequest.viewUrl';

const VIEWS: Record<string, View> = {
	agent: { forModel: ['id', 'name', 'version.model', 'version.tools'] },
	browser: {
		withheld: ['currentRun.connections', 'proxy.url', 'proxy.username', 'proxy.password'],
		forModel: ['id', 'name', 'status'],
	},
	call: {
		withheld: [QUESTION_LINK],
		message: 'error.message',
		forModel: ['id', 'tool', 'status', 'error', 'inputRequest'],
	},
	file: {
		withheld: ['downloadUrl'],
		forModel: ['id', 'filename', 'path', 'contentType', 'sizeBytes'],
	},
	space: { forModel: ['id', 'name', 'isDefault'] },
	task: {
		withheld: [QUESTION_LINK],
		message: 'errorMessage',
		forModel: [
			...['id', 'status', 'conversationId'],
			...['errorCode', 'errorMessage', 'inputRequest', 'artifacts'],
		],
	},
};

/** The output as it may go on in the workflow. */
export function forWorkflow({ json, binary }: Output, showsQuestionLink = false): Output {
	const shown = mapObjects(json, (object, { withheld = [], message }) =>
		withheld
			.filter((path) => !(showsQuestionLink && path === QUESTION_LINK))
			.reduce(
				(rest, path) => replaced(rest, path.split('.'), () => undefined),
				replaced(object, message?.split('.') ?? [], (text) => text && hideToken(String(text))),
			),
	);
	return { json: shown, ...(binary && { binary }) };
}

/** The output as an AI agent's model gets it. */
export async function forModel(output: Output): Promise<Output> {
	const json = mapObjects(forWorkflow(output).json, (object, view) => {
		const fields = view.forModel.map((path) => [path.split('.').at(-1), valueAt(object, path)]);
		return Object.fromEntries(fields.filter(([, value]) => value !== null));
	});
	if ('result' in json) delete json.call;
	return { json: { ...json, ...(await output.inPlaceOfBinary?.()) } };
}

function mapObjects(json: IDataObject, map: (object: unknown, view: View) => unknown): IDataObject {
	const mapped: Record<string, unknown> = { ...json };
	for (const key in VIEWS) if (key in json) mapped[key] = map(json[key], VIEWS[key]);
	return mapped as IDataObject;
}

const valueAt = (object: unknown, path: string): unknown =>
	path.split('.').reduce((value, key) => (isObject(value) ? (value[key] ?? null) : null), object);

/** A copy with another value at the path, or without one there if `change` gives undefined. */
function replaced(
	object: unknown,
	[key, ...path]: string[],
	change: (value: unknown) => unknown,
): unknown {
	if (!isObject(object) || !(key in object)) return object;
	const { [key]: held, ...others } = object;
	const value = path.length > 0 ? replaced(held, path, change) : change(held);
	return value === undefined ? others : { ...object, [key]: value };
}
