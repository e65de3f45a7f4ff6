import type { JsonValue } from 'n8n-workflow';

import { jsonOrText } from '../../form/data';
import type { Field } from '../../form/values';
import type { Client } from '../../http/client';
import { text, upTo } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { fit } from '../../schema/fit';
import { binariesOf, sourceOf, uploadFile, type Source } from '../file/uploadFile';

const MAX_PARTS = 50;

export const instructionField: Field = {
	displayName: 'Instruction',
	name: 'instruction',
	type: 'string',
	kind: 'setting',
	typeOptions: { rows: 4 },
	required: true,
	default: '',
	placeholder: "e.g. Find this month's invoice in the supplier's portal, and download it",
};

const dataField: Field = {
	displayName: 'Data',
	name: 'data',
	type: 'json',
	kind: 'input',
	default: '',
	hint: 'To pass on the input item, use the expression {{ $json }}',
	description: 'What the Agent gets along with the instruction',
};

const filesField: Field = {
	displayName: 'Input Binary Fields',
	name: 'inputBinaryFields',
	type: 'string',
	kind: 'input',
	default: 'data',
	description:
		'The binary fields whose files the Agent gets, with commas between their names, or * for all',
};

export const inputOptions = [dataField, filesField];

/** What an Agent is given for a task. */
export interface TaskInput {
	instruction: string;
	data?: JsonValue;
	files: Source[];
}

const instruction = upTo(100_000, text);

export async function readInput(item: Item): Promise<TaskInput> {
	const { options } = item.values;
	const typed = item.values.read(instructionField, instruction);
	// Text that is the JSON of an object or a list becomes one.
	const parse = (value: unknown): JsonValue => fit(jsonOrText(options, dataField)(value), {});
	const data = options.optional(dataField, parse);
	const binaries = options.optional(filesField, binariesOf(item)) ?? [];
	const mostFiles = MAX_PARTS - (data === undefined ? 1 : 2);
	if (binaries.length > mostFiles) {
		throw new Problem(
			`'${filesField.displayName}' names ${binaries.length} files`,
			`This task can take at most ${mostFiles}. Put them in one file with the Compression node`,
		);
	}
	const files = await Promise.all(binaries.map(async (each) => await sourceOf(item.context, each)));
	return { instruction: typed, data, files };
}

/** Uploads the files that no earlier try did, and gives the input as BCTRL takes it. */
export async function sendableInput(
	client: Client,
	space: string,
	{ instruction, data, files }: TaskInput,
	progress: Progress,
): Promise<JsonValue> {
	if (data === undefined && files.length === 0) return instruction;
	const uploads = files.map(async (source, position) => {
		const step = progress.step(`file${position}`);
		const fileId = step.resultId ?? (await uploadFile(client, { space, source }, step)).id;
		return { type: 'file', fileId };
	});
	// A retry must not begin while one is still on its way.
	await Promise.allSettled(uploads);
	return [
		{ type: 'text', text: instruction },
		...(data === undefined ? [] : [{ type: 'json', data }]),
		...(await Promise.all(uploads)),
	];
}
