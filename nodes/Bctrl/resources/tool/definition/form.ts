import { updateDisplayOptions } from 'n8n-workflow';
import type { INodeProperties } from 'n8n-workflow';

import type { ApiVersion } from '../../../http/versions';
import { jsonObject } from '../../../parse/jsonText';
import { oneOf } from '../../../parse/scalars';
import type { Values } from '../../../form/values';
import { inputForm, outputForm } from '../../../form/schemaForm';
import { secretField } from '../../secret/locator';
import * as fields from './fields';
import { definitionFromJson } from './fromJson';
import {
	assertSuitsKind,
	description,
	KINDS,
	readImplementation,
	readSettings,
	toolName,
	type Definition,
	type Kind,
} from './settings';

const definitionMode: INodeProperties = {
	displayName: 'Define Tool Using',
	name: 'definitionMode',
	type: 'options',
	noDataExpression: true,
	default: 'form',
	options: [
		{ name: 'Fields Below', value: 'form' },
		{ name: 'JSON', value: 'json', description: 'A create request, or a tool as Get returns it' },
	],
};

const definitionJson: INodeProperties = {
	displayName: 'Definition',
	name: 'definition',
	type: 'json',
	required: true,
	default: '',
	hint: 'To copy the tool in the input item, use the expression {{ $json }}',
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

export function readDefinition(values: Values, version: ApiVersion): Definition {
	if (values.read(definitionMode, oneOf(['form', 'json'])) === 'json') {
		return values.read(definitionJson, (value) => definitionFromJson(jsonObject(value), version));
	}
	const name = values.read(fields.name, toolName);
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
	assertSuitsKind(definition, type);
	return definition;
}
