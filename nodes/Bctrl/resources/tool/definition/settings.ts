import type { JsonObject } from 'n8n-workflow';

import { requireFeature, type ApiVersion } from '../../../http/versions';
import { jsonObject } from '../../../parse/jsonText';
import {
	httpUrl,
	oneOf,
	quote,
	setOf,
	text,
	trimmed,
	upTo,
	wholeNumber,
} from '../../../parse/scalars';
import type { Parser } from '../../../parse/scalars';
import type { Values } from '../../../form/values';
import { Problem } from '../../../problem';
import { inputForm, outputForm } from '../../../form/schemaForm';
import * as fields from './fields';

export const KINDS = ['webhook', 'code', 'workflow'] as const;
export type Kind = (typeof KINDS)[number];

/** What a user set. Undefined means "not given"; a null secret means "remove it". */
export interface Settings {
	type?: Kind;
	description?: string;
	url?: string;
	source?: string;
	sourceTurnId?: string;
	authSecret?: string | null;
	timeoutMs?: number;
	inputSchema?: JsonObject;
	outputSchema?: JsonObject;
	runtimeTypes?: string[];
	modes?: string[];
}

export interface Definition extends Settings {
	name: string;
	type: Kind;
}

export const TOOL_NAME = /^[a-z][a-z0-9]*([._-][a-z0-9]+)+$/;

export const toolName: Parser<string> = (value) => {
	const name = upTo(200, trimmed)(value);
	if (TOOL_NAME.test(name)) return name;
	throw new Problem(
		`cannot be ${quote(name)}: it takes two or more lowercase words joined by a dot, hyphen or underscore`,
		`Try "${suggestName(name)}"`,
	);
};

function suggestName(name: string): string {
	const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
	const words =
		plain
			.replace(/([a-z0-9])([A-Z])/g, '$1 $2')
			.toLowerCase()
			.match(/[a-z0-9]+/g) ?? [];
	const joined = words.join('_').slice(0, 190).replace(/_$/, '');
	return TOOL_NAME.test(joined) ? joined : `my.${joined || 'tool'}`;
}

export const description = upTo(2000, text);
export const timeoutMs = wholeNumber(1, 120_000);
const source = upTo(200_000, text);

const turnId: Parser<string> = (value) => {
	const id = trimmed(value);
	if (/^turn_[\w-]+$/.test(id)) return id;
	throw new Problem(
		`cannot be ${quote(id)}`,
		'Enter the ID of an agent turn, which starts with "turn_"',
	);
};

/** The one setting that a tool of this kind cannot do without. */
export function readImplementation(values: Values, type: Kind): Settings {
	if (type === 'webhook') return { url: values.read(fields.url, httpUrl) };
	if (type === 'code') return { source: values.read(fields.source, source) };
	return { sourceTurnId: values.read(fields.sourceTurnId, turnId) };
}

/** Every setting, each one optional. */
export function readSettings(values: Values, version: ApiVersion): Settings {
	const settings = {
		description: values.optional(fields.description, description),
		url: values.optional(fields.url, httpUrl),
		source: values.optional(fields.source, source),
		sourceTurnId: values.optional(fields.sourceTurnId, turnId),
		authSecret: values.optional(fields.authSecret, (value) =>
			version.secretReference(trimmed(value)),
		),
		timeoutMs: values.optional(fields.timeoutMs, timeoutMs),
		inputSchema: values.optional(inputForm.jsonField, jsonObject),
		outputSchema: values.optional(outputForm.jsonField, jsonObject),
		runtimeTypes: values.optional(
			fields.runtimeTypes,
			setOf(oneOf(['browser', 'desktop', 'spreadsheet'])),
		),
		modes: values.optional(fields.modes, setOf(oneOf(['sync', 'async']))),
	};
	// A tool needs at least one mode, so an empty list can only mean "not given".
	if (settings.modes?.length) requireFeature(version, 'modes');
	else settings.modes = undefined;
	if (settings.runtimeTypes?.includes('spreadsheet')) {
		requireFeature(version, 'the runtime type "spreadsheet"');
	}
	return settings;
}

const ONLY_FOR: Array<[setting: keyof Settings, label: string, kinds: string[]]> = [
	['url', fields.url.displayName, ['webhook']],
	['authSecret', fields.authSecret.displayName, ['webhook']],
	['source', fields.source.displayName, ['code']],
	['sourceTurnId', fields.sourceTurnId.displayName, ['workflow']],
	['timeoutMs', fields.timeoutMs.displayName, ['webhook', 'code']],
	['inputSchema', inputForm.jsonField.displayName, ['webhook', 'code']],
	['outputSchema', outputForm.jsonField.displayName, ['webhook', 'code']],
];

export function assertSuitsKind(settings: Settings, kind: string): void {
	for (const [setting, label, kinds] of ONLY_FOR) {
		if (settings[setting] === undefined || kinds.includes(kind)) continue;
		throw new Problem(
			`'${label}' does not apply to a ${kind} tool`,
			'Leave it out. BCTRL cannot change the type of a tool: for that, delete it and create it again',
		);
	}
}
