import type { INodeProperties, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { ApiVersion } from '../../../http/versions';
import { isObject, sameJson } from '../../../json';
import { isBlank, quote } from '../../../parse/scalars';
import { Problem } from '../../../problem';
import { secretField } from '../../secret/locator';
import { secretKey } from '../routes';
import * as fields from './fields';

/** A definition of any format, under the stored names of the form's fields. */
export interface Flattened {
	cells: JsonObject;
	/** It has an `implementation`, as a create body and a tool from Get do. */
	isBctrlFormat: boolean;
}

/** How keys are matched: "Turn ID", "turn_id" and "TURNID" are one. */
export const plainKey = (key: string): string => key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const FORM_FIELDS: INodeProperties[] = [
	...Object.values(fields),
	secretField,
	...inputForm.fields,
	...outputForm.fields,
];

const STORED_NAMES = new Map<string, string>([
	...FORM_FIELDS.flatMap(({ name, displayName }): Array<[string, string]> => [
		[plainKey(name), name],
		[plainKey(displayName), name],
	]),
	// OpenAI and Gemini
	['parameters', inputForm.jsonField.name],
	['parametersjsonschema', inputForm.jsonField.name],
	['response', outputForm.jsonField.name],
	['responsejsonschema', outputForm.jsonField.name],
]);

/** Keys that say nothing about the tool, by where they come from. */
const BOOKKEEPING = new Set(
	Object.values({
		tables: ['id', 'row_number', 'createdAt', 'updatedAt', 'createdTime'],
		mcp: ['title', 'annotations', 'icons', '_meta', 'execution'],
		openAi: ['strict'],
		anthropic: [
			'cache_control',
			'defer_loading',
			'input_examples',
			'allowed_callers',
			'eager_input_streaming',
		],
		gemini: ['behavior'],
	})
		.flat()
		.map(plainKey),
);

/** What Get and Create or Update add to a tool. As a table's columns, these would mean something. */
const ADDED_TO_A_TOOL = [
	...['object', 'spaceId', 'currentRevisionId', 'workflowId', 'versionId'],
	...['action', 'changes', 'warning'],
];

/** Values that say no more than a new tool has anyway. */
const NEUTRAL = new Map<string, JsonValue[]>([
	['language', ['typescript']],
	['enabled', [true, 'true']],
	['metadata', [{}]],
	['auth', [{ type: 'none' }]],
	// OpenAI and Anthropic
	['type', ['function', 'custom']],
]);

function isNeutral(key: string, value: JsonValue): boolean {
	const plain = typeof value === 'string' ? value.trim().toLowerCase() : value;
	return NEUTRAL.get(key)?.some((each) => sameJson(each, plain)) ?? false;
}

/** Whether a table row holds nothing but its own number, dates and ignored columns. */
export const isBlankRow = (row: JsonObject, ignored: Set<string>): boolean =>
	Object.entries(row).every(
		([key, value]) =>
			isBlank(value) || BOOKKEEPING.has(plainKey(key)) || ignored.has(plainKey(key)),
	);

/** Recognises the format, and refuses any key whose value would be lost. */
export function flatten(given: JsonObject, ignored: Set<string>, version: ApiVersion): Flattened {
	// Extract From File puts what a JSON file holds under "data".
	const definition = Object.keys(given).length === 1 && isObject(given.data) ? given.data : given;
	const nestings = ['implementation', 'execution', 'function'].filter((key) => {
		// An MCP tool has an "execution" too, which names no type.
		const nested = definition[key];
		return isObject(nested) && (key !== 'execution' || 'type' in nested);
	});
	const entries = Object.entries(definition).flatMap(([key, value]) =>
		nestings.includes(key) ? Object.entries(value as JsonObject) : [[key, value] as const],
	);

	const isBctrlFormat = nestings.some((key) => key !== 'function');
	const cells: JsonObject = {};
	for (const [key, value] of entries) {
		const plain = plainKey(key);
		if (ignored.has(plain) || BOOKKEEPING.has(plain) || isNeutral(plain, value)) continue;
		if (isBctrlFormat && ADDED_TO_A_TOOL.includes(key)) continue;
		const name =
			plain === plainKey(secretKey(version)) ? secretField.name : STORED_NAMES.get(plain);
		if (!name) {
			if (!isBlank(value)) throw unknownKey(key, value, version);
		} else if (isBlank(cells[name])) {
			cells[name] = value;
		} else if (!isBlank(value) && !sameJson(value, cells[name])) {
			throw new Problem(`gives ${quote(key)} twice, with different values`, 'Keep one of them');
		}
	}
	return { cells, isBctrlFormat };
}

function unknownKey(key: string, value: JsonValue, version: ApiVersion): Problem {
	if (key === 'inputs' && Array.isArray(value) && value.every((each) => typeof each === 'string')) {
		return new Problem(
			'is a simplified tool, which lacks its schemas',
			"Turn off 'Simplify' in the node that reads the tools",
		);
	}
	const list = isObject(value) ? (value.tools ?? value.functionDeclarations) : value;
	if (Array.isArray(list) && list.some((each) => isObject(each) && (each.name ?? each.function))) {
		return new Problem(
			`holds a list of tools under ${quote(key)}, and each needs an item of its own`,
			'Put a Split Out node for that list before this node',
		);
	}
	if (/[;\t,]/.test(key) && key.split(/[;\t,]/).some((part) => plainKey(part) === 'name')) {
		return new Problem(
			`has all its columns in one: ${quote(key)}`,
			"Set 'Delimiter' in the options of the node that reads the file",
		);
	}
	return new Problem(
		`has ${quote(key)}, which is no setting of a tool in the API version "${version.name}"`,
		key.startsWith('auth')
			? `Name the secret in "implementation.${secretKey(version)}" instead`
			: "Check its spelling against the labels of this form, or leave it out with the option 'Ignore Fields'",
	);
}
