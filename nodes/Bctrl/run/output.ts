import { deepCopy, type IBinaryKeyData, type IDataObject } from 'n8n-workflow';

import { toggle } from '../form/fields';
import { objectOf } from '../json';
import { hideToken } from '../problem';

/** One of an operation's results. BCTRL's objects go in whole, each under its usual key. */
export interface Output {
	json: IDataObject;
	binary?: IBinaryKeyData;
	/** What a model is told, as it sees no binary data. */
	inPlaceOfBinary?(): IDataObject | Promise<IDataObject>;
}

export const simplifyField = toggle(
	'Simplify',
	'simplify',
	'Whether to return a simplified version of the response instead of the raw data',
);

/** All that a model, or a workflow under Simplify, gets of each object. */
const SIMPLE: Record<string, string[]> = {
	agent: ['id', 'name', 'version.model', 'version.tools'],
	browser: ['id', 'name', 'status'],
	call: ['id', 'tool', 'status', 'error', 'inputRequest'],
	file: ['id', 'filename', 'path', 'contentType', 'sizeBytes'],
	space: ['id', 'name', 'isDefault'],
	subaccount: ['id', 'name', 'externalId', 'limits'],
	task: [
		'id',
		'status',
		'conversationId',
		'errorCode',
		'errorMessage',
		'inputRequest',
		'artifacts',
	],
	version: ['version', 'model', 'instructions', 'tools'],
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

function simplified(output: Output): Output {
	const json = { ...output.json };
	for (const key of Object.keys(SIMPLE).filter((each) => json[each])) {
		const fields = SIMPLE[key].map((path) => [path.split('.').at(-1), valueAt(json[key], path)]);
		json[key] = Object.fromEntries(fields.filter(([, value]) => value !== null));
	}
	return { ...output, json };
}

/** A tool that was written is the item itself, and not under a key. */
export function underSimplify(output: Output): Output {
	const { action, name, changes, warning, id, spaceId } = output.json;
	return spaceId ? { json: { action, name, changes, warning, id, spaceId } } : simplified(output);
}

/** The output as an AI agent's model gets it. */
export async function forModel(output: Output): Promise<Output> {
	const { json } = simplified(forWorkflow(output));
	if ('result' in json) delete json.call;
	return { json: { ...json, ...(await output.inPlaceOfBinary?.()) } };
}

const valueAt = (object: unknown, path: string): unknown =>
	path.split('.').reduce((value, key) => objectOf(value)[key] ?? null, object);
