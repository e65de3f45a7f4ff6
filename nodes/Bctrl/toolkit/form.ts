import type { INodeProperties } from 'n8n-workflow';

import { setting } from '../form/fields';
import { subaccountField } from '../form/picker';
import { optionsField, type Field, type Values } from '../form/values';
import { timeoutField } from '../form/waitFields';
import { identifier, oneOf, setOf, wholeNumber } from '../parse/scalars';
import { Problem } from '../problem';
import { browserField, browserRef } from '../resources/browser/locator';
import { spaceField, spaceRef } from '../resources/space/locator';
import { baseNamespaceField, namespace } from '../resources/tool/definition/settings';
import { someToolsField } from '../resources/tool/locator';

const include = setting('Tools to Include', 'include', {
	type: 'options',
	noDataExpression: true,
	default: 'selected',
	hint: "OpenAI's models take at most 128 tools, from all of an agent's tool nodes together",
	options: [
		{ name: 'Selected', value: 'selected', description: 'The custom and built-in tools you pick' },
		{
			name: 'All Custom Tools',
			value: 'custom',
			description: 'Every custom tool of the Space, or of one namespace, and no built-in tool',
		},
	],
});

const tools: Field = {
	...someToolsField,
	displayOptions: { show: { include: ['selected'] } },
};

const namespaceField: Field = {
	...baseNamespaceField,
	displayOptions: { show: { include: ['custom'] } },
	description: 'Include only the tools whose name starts with this and a dot',
};

const browser = browserField(
	'A running browser for the tools that need one. Without it, the execution gets a temporary one.',
	'Temporary browser',
);

const maxResultCharacters = setting('Max Result Characters', 'maxResultCharacters', {
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 20000,
	description: 'A longer result is cut, and the model is told so',
});

const timeout = timeoutField(300, 'How long to wait for each call');

export const toolkitFields: INodeProperties[] = [
	spaceField,
	include,
	tools,
	namespaceField,
	{ ...optionsField, options: [browser, maxResultCharacters, subaccountField, timeout] },
];

/** Which tools to offer: those in `refs`, or else the custom ones. */
export function readSelection(values: Values): {
	space?: string;
	refs?: string[];
	namespace?: string;
} {
	const space = values.optional(spaceField, spaceRef);
	if (values.read(include, oneOf(['selected', 'custom'])) === 'custom') {
		return { space, namespace: values.optional(namespaceField, namespace) };
	}
	const refs = values.optional(tools, setOf(identifier));
	if (refs?.length) return { space, refs };
	throw new Problem(
		`'${tools.displayName}' is empty`,
		`Pick at least one tool, or set '${include.displayName}' to All Custom Tools`,
	);
}

export function readToolkitOptions({ options }: Values) {
	const number = (field: Field) => options.optional(field, wholeNumber(1)) ?? Number(field.default);
	return {
		browser: options.optional(browser, browserRef),
		maxResultCharacters: number(maxResultCharacters),
		timeoutSeconds: number(timeout),
	};
}
