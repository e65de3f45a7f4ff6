import { deepCopy, type IBinaryKeyData, type IDataObject } from 'n8n-workflow';

import { objectOf } from '../json';
import { hideToken } from '../problem';

/** One of an operation's results. BCTRL's objects go in whole, each under its usual key. */
export interface Output {
	json: IDataObject;
	binary?: IBinaryKeyData;
	/** What a model is told, as it sees no binary data. */
	inPlaceOfBinary?(): IDataObject | Promise<IDataObject>;
}

/** All that a model gets of each object. */
const FOR_MODEL: Record<string, string[]> = {
	agent: ['id', 'name', 'version.model', 'version.tools'],
	browser: ['id', 'name', 'status'],
	call: ['id', 'tool', 'status', 'error', 'inputRequest'],
	file: ['id', 'filename', 'path', 'contentType', 'sizeBytes'],
	space: ['id', 'name', 'isDefault'],
	task: [
		...['id', 'status', 'conversationId'],
		...['errorCode', 'errorMessage', 'inputRequest', 'artifacts'],
	],
};

/** The output as it may go on in the workflow: without what gives access to something. */
export function forWorkflow({ json, binary }: Output, showsQuestionLink = false): Output {
	const shown = { ...json };
	const [browser, call, file, task] = ['browser', 'call', 'file', 'task'].map((key) =>
		key in json ? objectOf((shown[key] = deepCopy(json[key]))) : {},
	);
	delete objectOf(browser.currentRun).connections;
	for (const key of ['url', 'username', 'password']) delete objectOf(browser.proxy)[key];
	delete file.downloadUrl;
	if (!showsQuestionLink)
		for (const each of [call, task]) delete objectOf(each.inputRequest).viewUrl;
	// These may quote a served tool's URL.
	const error = objectOf(call.error);
	error.message &&= hideToken(String(error.message));
	task.errorMessage &&= hideToken(String(task.errorMessage));
	return { json: shown, ...(binary && { binary }) };
}

/** The output as an AI agent's model gets it. */
export async function forModel(output: Output): Promise<Output> {
	const { json } = forWorkflow(output);
	for (const key of Object.keys(FOR_MODEL).filter((each) => each in json)) {
		const fields = FOR_MODEL[key].map((path) => [path.split('.').at(-1), valueAt(json[key], path)]);
		json[key] = Object.fromEntries(fields.filter(([, value]) => value !== null));
	}
	if ('result' in json) delete json.call;
	return { json: { ...json, ...(await output.inPlaceOfBinary?.()) } };
}

const valueAt = (object: unknown, path: string): unknown =>
	path.split('.').reduce((value, key) => objectOf(value)[key] ?? null, object);
