import {
	BINARY_IN_JSON_PROPERTY,
	type FunctionsBase,
	type IDataObject,
	type INodeExecutionData,
	type IRunData,
	type ITaskData,
	type JsonObject,
} from 'n8n-workflow';

import { setting } from '../../form/fields';
import { outputForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { oneOf } from '../../parse/scalars';
import { Problem } from '../../problem';
import { takesType } from '../../schema/shape';
import type { Output } from './canvas';
import { readResultNodes, resultNodeField, unclearResult, type ResultNodes } from './resultNodes';

const FORMATS = ['auto', 'all', 'first'] as const;

export interface ResultSettings {
	respondWith: (typeof FORMATS)[number];
	resultNodes: ResultNodes;
	outputSchema: JsonObject;
}

const respondWithField = setting('Respond With', 'respondWith', {
	type: 'options',
	noDataExpression: true,
	default: 'auto',
	options: [
		{
			name: 'One Item or a List',
			value: 'auto',
			description: 'One item as it is, and several as a list. The call fails if there is none.',
		},
		{
			name: 'All Items',
			value: 'all',
			description: 'Always a list, which is empty if nothing was found',
		},
		{ name: 'First Item', value: 'first', description: 'Leave out any further items' },
	],
});

export const resultFields = [respondWithField, resultNodeField, ...outputForm.fields];

/** Throws for settings with which no call could succeed. */
export function readResultSettings(context: FunctionsBase, values: Values): ResultSettings {
	const respondWith = values.read(respondWithField, oneOf(FORMATS));
	const described = outputForm.read(values) ?? {};
	// Fields and examples describe one item, while a JSON Schema is sent as it is.
	const isPerItem = context.getNode().parameters.outputSchemaType !== 'jsonSchema';
	const isList = respondWith === 'all' && isPerItem && described.type === 'object';
	const outputSchema = isList ? { type: 'array', items: described } : described;

	if (respondWith === 'all' && !takesType(outputSchema, 'array')) {
		throw new Problem(
			"'Respond With' is All Items, but the tool's output is not described as a list",
			'Describe it as a list',
		);
	}
	return { respondWith, resultNodes: readResultNodes(context, values), outputSchema };
}

/** The result of a run that n8n has let go on. The caller sees a problem, so it names nodes but never their data. */
export function resultOf(runs: IRunData, settings: ResultSettings): IDataObject | IDataObject[] {
	const { respondWith, resultNodes, outputSchema } = settings;
	assertNoFaultBefore(runs, resultNodes);
	const given = [...resultNodes.outputs]
		.map(([name, outputs]) => ({ name, items: itemsAt(runs[name], outputs) }))
		.filter(({ items }) => items.length > 0);
	if (given.length === 0) return emptyResult(runs, settings);
	const names = given.map(({ name }) => name);
	if (names.length > 1 && !resultNodes.areNamed) throw unclearResult(names);

	const all = given.flatMap(({ name, items }) => items.map((item) => ({ name, item })));
	const chosen = respondWith === 'first' ? all.slice(0, 1) : all;
	const file = chosen.find(({ item }) => isOnlyFile(item));
	if (file) {
		throw new Problem(
			`"${file.name}" gave only a file, and a tool's result must be JSON`,
			"Return the file's content with Extract From File, or a link to it",
		);
	}
	const list = chosen.map(({ item }) => item.json);
	const isSingle = list.length === 1 && respondWith !== 'all';
	const mayBeList = takesType(outputSchema, 'array');
	if (isSingle && (takesType(outputSchema, 'object') || !mayBeList)) return list[0];
	if (mayBeList) return list;
	throw new Problem(
		`"${names.join('" and "')}" gave ${list.length} items, but the tool's output is not described as a list`,
		"In the trigger, change 'Respond With' or the description of the output",
	);
}

/** A node in a loop, or after two branches, runs several times. */
const itemsAt = (nodeRuns: ITaskData[] | undefined, outputs: Output[]): INodeExecutionData[] =>
	(nodeRuns ?? []).flatMap(({ data }) => outputs.flatMap(({ index }) => data?.main?.[index] ?? []));

/** n8n counts a run as a success despite two faults on the way to its result. */
function assertNoFaultBefore(runs: IRunData, { canvas, outputs }: ResultNodes): void {
	for (const name of canvas.names) {
		// When a node throws as a whole, n8n sends its input down the success side, even if it has an error output.
		const threw =
			canvas.outputs(name, 'error').length > 0 && runs[name]?.some(({ error }) => error);
		const isUnfinished = itemsAt(runs[name]?.slice(-1), canvas.outputs(name, 'loop')).length > 0;
		if (!(threw || isUnfinished) || !canvas.leadsTo([name], [...outputs.keys()])) continue;
		if (threw)
			throw new Problem(
				`"${name}" did not succeed, so there is no result`,
				'See the execution in n8n',
			);
		throw new Problem(
			`The loop "${name}" did not finish, as one round did not lead back to it`,
			"Connect every path in the loop back to it, and turn on 'Always Output Data' where a node in it may give no item",
		);
	}
}

/** An empty list says that nothing was found, so it must not stand for an error. */
function emptyResult(runs: IRunData, { respondWith, resultNodes }: ResultSettings): [] {
	const { canvas, outputs, areNamed } = resultNodes;
	const ran = canvas.names.filter((name) => runs[name]);
	const failed = ran.find((name) => itemsAt(runs[name], canvas.outputs(name, 'error')).length > 0);
	if (failed) {
		throw new Problem(
			`"${failed}" did not succeed, so there is no result`,
			"See the execution in n8n. If its error output leads to an answer, add that node to 'Result Node'",
		);
	}
	if (respondWith === 'all') return [];

	const names = [...outputs.keys()];
	const last = ran.findLast((name) => canvas.leadsTo([name], names)) ?? ran.at(-1);
	throw new Problem(
		`The workflow stopped at "${last}" with no item ${areNamed ? `from "${names.join('" or "')}"` : 'to return'}`,
		`Let every path end with an item that answers the call${areNamed ? ", and name each such node in 'Result Node', separated by commas" : ''}. If finding nothing is an answer, set 'Respond With' to All Items`,
	);
}

/** A workflow's binary mode decides whether files are kept beside the JSON or in it. */
function isOnlyFile({ json, binary }: INodeExecutionData): boolean {
	const { [BINARY_IN_JSON_PROPERTY]: files, ...fields } = json;
	return Object.keys(fields).length === 0 && Object.keys(binary ?? files ?? {}).length > 0;
}
