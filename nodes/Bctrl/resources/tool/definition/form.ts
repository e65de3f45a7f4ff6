import { updateDisplayOptions, type INodeProperties, type JsonObject } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { Field, Values } from '../../../form/values';
import type { ApiVersion } from '../../../http/connection';
import { isObject } from '../../../json';
import { jsonObject } from '../../../parse/jsonText';
import { isBlank, oneOf } from '../../../parse/scalars';
import type { Item } from '../../../run/operation';
import { secretField } from '../../secret/locator';
import { assertNoneDamaged, isBlankRow } from './columns';
import * as fields from './fields';
import { definitionFromJson } from './fromJson';
import { typedName } from './names';
import { readDefaultUrl, readIgnored } from './options';
import {
	assertSuitsKind,
	description,
	KINDS,
	readImplementation,
	readSettings,
	type Definition,
	type Kind,
} from './settings';

const definitionMode: Field = {
	displayName: 'Define Tool Using',
	name: 'definitionMode',
	type: 'options',
	kind: 'setting',
	noDataExpression: true,
	default: 'form',
	options: [
		{ name: 'Fields Below', value: 'form' },
		{
			name: 'JSON or Table Row',
			value: 'json',
			description:
				'A row whose columns have the labels of this form, a tool from Get, or an MCP, OpenAI, Anthropic or Gemini definition',
		},
	],
};

const definitionJson: Field = {
	displayName: 'Definition',
	name: 'definition',
	type: 'json',
	kind: 'setting',
	required: true,
	default: '',
	hint: 'To take each input item as it is, use the expression {{ $json }}',
	description:
		"Fields that BCTRL owns, such as the ID, are dropped. 'Space' decides where it goes.",
};

const forKinds = (kinds: Kind[], ...shown: INodeProperties[]): INodeProperties[] =>
	updateDisplayOptions({ show: { '/implementationType': kinds } }, shown);

const additionalFields: INodeProperties = {
	displayName: 'Additional Fields',
	name: 'additionalFields',
	type: 'collection',
	placeholder: 'Add Field',
	default: {},
	options: [
		fields.modes,
		fields.runtimeTypes,
		...forKinds(['webhook'], secretField),
		...forKinds(['webhook', 'code'], fields.timeoutMs),
	],
};

export const definitionFields: INodeProperties[] = [
	definitionMode,
	...updateDisplayOptions({ show: { definitionMode: ['json'] } }, [definitionJson]),
	...updateDisplayOptions({ show: { definitionMode: ['form'] } }, [
		fields.name,
		fields.description,
		fields.implementationType,
		...forKinds(['webhook'], fields.url),
		...forKinds(['code'], fields.source),
		...forKinds(['workflow'], fields.sourceTurnId),
		...forKinds(['webhook', 'code'], ...inputForm.fields, ...outputForm.fields),
		additionalFields,
	]),
];

const isJsonMode = (values: Values): boolean =>
	values.read(definitionMode, oneOf(['form', 'json'])) === 'json';

/** The field that tells one item's tool from another's. */
const identifyingField = (values: Values): Field =>
	isJsonMode(values) ? definitionJson : fields.name;

/** Whether every item defines the same tool. */
export const isTypedDefinition = (values: Values): boolean =>
	!values.isDynamic(identifyingField(values));

/** Whether the item is a blank row of a table. One that cannot be read is left to fail later. */
export function definesNothing({ values, json }: Item): boolean {
	try {
		const ignored = readIgnored(values);
		const given = values.optional({ ...identifyingField(values), kind: 'input' }, (value) => value);
		if (isObject(given)) return isBlankRow(given, ignored);
		return isBlank(given) && isBlankRow(json as JsonObject, ignored);
	} catch {
		return false;
	}
}

/** The definition with its name as typed. */
export function readDefinition(values: Values, version: ApiVersion): Definition {
	if (isJsonMode(values)) {
		const options = { version, defaultUrl: readDefaultUrl(values), ignored: readIgnored(values) };
		return values.read(definitionJson, (value) => definitionFromJson(jsonObject(value), options));
	}
	const name = values.read(fields.name, typedName);
	const type = values.read(fields.implementationType, oneOf(KINDS));
	const definition = {
		...readSettings(values.group(additionalFields), version),
		name,
		type,
		description: values.optional(fields.description, description),
		...readImplementation(values, type),
		inputSchema: type === 'workflow' ? undefined : inputForm.read(values),
		outputSchema: type === 'workflow' ? undefined : outputForm.read(values),
	};
	assertNoneDamaged(definition);
	assertSuitsKind(definition, type);
	return definition;
}
