import type { JsonObject } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { Field, Values } from '../../../form/values';
import { unsupported, type ApiVersion } from '../../../http/connection';
import { assertUndamaged, isNone } from '../../../parse/cellText';
import { numberIn } from '../../../parse/numberText';
import {
	isBlank,
	oneOf,
	quote,
	setOf,
	text,
	upTo,
	wholeNumber,
	type Parser,
} from '../../../parse/scalars';
import { httpUrl } from '../../../parse/urls';
import { Problem } from '../../../problem';
import { idOf } from '../../../run/reference';
import { jsonSchema } from '../../../schema/userSchema';
import { secretField, secretName, secretReference } from '../../secret/locator';
import { isServedUrl } from '../served';
import * as fields from './fields';

export const KINDS = ['webhook', 'code', 'workflow'] as const;
export type Kind = (typeof KINDS)[number];

/** What a user set. Undefined means "not given"; a null secret means "remove it". */
export interface ToolSettings {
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

export interface Definition extends ToolSettings {
	name: string;
	/** Its row says Delete, and so needs nothing but the name. */
	isDeleted?: true;
	/** Settings that are missing or odd. An existing tool may keep what it has in them, but none can be written. */
	refusedIfWritten?: Partial<Record<keyof ToolSettings, Problem>>;
}

export const NO_FIELDS = { type: 'object', properties: {} };

/** What Sync resets a setting to. A blank Signing Secret keeps the tool's, as a blank Source does. */
export const defaultsOf = (type?: string): ToolSettings => ({
	description: '',
	runtimeTypes: [],
	...(type !== 'workflow' && { timeoutMs: 30_000, inputSchema: NO_FIELDS, outputSchema: {} }),
});

/** The definition, with the default of each setting that it leaves out. */
export function withDefaults(
	definition: Definition,
	type: string | undefined = definition.type,
): Definition {
	const { refusedIfWritten = {} } = definition;
	const whole: Definition & Record<string, unknown> = { ...definition };
	for (const [key, value] of Object.entries(defaultsOf(type))) {
		if (whole[key] === undefined && !(key in refusedIfWritten)) whole[key] = value;
	}
	return whole;
}

export const description = upTo(2000, text);

const milliseconds = wholeNumber(1, 120_000);

/** A spreadsheet may save 10000 as 1.0000E+04. */
export const timeoutMs: Parser<number> = (value) =>
	milliseconds((typeof value === 'string' && numberIn(value, false)) || value);

/** One line that is a web address, or the path or name of a file. */
const PLACE_OF_CODE =
	/^(https?:\/\/\S+|(\.{1,2}|~)?\/[\w.][^\s;=]*|(?!\/\/)[^\n;={}]+\.([cm]?[jt]sx?|txt))$/i;

const source: Parser<string> = (value) => {
	const code = upTo(200_000, text)(value);
	if (PLACE_OF_CODE.test(code.trim())) {
		throw new Problem(
			`is ${quote(code.trim())}, which says where the code is, and is not the code`,
			'Put the code itself there. For a file, read it first, and take its text with Extract From File',
		);
	}
	if (!/^=?\{\{[^]*\}\}$/.test(code.trim())) return code;
	throw new Problem(
		'holds an expression as fixed text, which BCTRL would run as code',
		'Switch the field from Fixed to Expression',
	);
};

export const webhookUrl: Parser<string> = (value) => {
	// Escaping would hide the damage.
	assertUndamaged(value);
	const url = httpUrl(value);
	if (!isServedUrl(url)) return url;
	throw new Problem(
		'is that of an n8n workflow served by BCTRL Tool Trigger, which a copy would run too',
		'Leave such tools out. To serve one in another Space, duplicate the workflow and change the Space in its trigger',
	);
};

/** Nothing picked means "not given". */
const someOf =
	(choices: string[]): Parser<string[] | undefined> =>
	(value) => {
		const picked = setOf(oneOf(choices))(value);
		return picked.length > 0 ? picked : undefined;
	};

const orNone = (parse: Parser<string>) => (value: unknown) => (isNone(value) ? null : parse(value));
const [datedSecret, unversionedSecret] = [orNone(secretReference), orNone(secretName)];

const turnId = idOf('turn');

/** The one setting that a tool of this kind cannot do without. */
export function readImplementation(values: Values, type: Kind): ToolSettings {
	if (type === 'webhook') return { url: values.read(fields.url, webhookUrl) };
	if (type === 'code') return { source: values.read(fields.source, source) };
	return { sourceTurnId: values.read(fields.sourceTurnId, turnId) };
}

/** Every setting, each one optional. */
export function readSettings(values: Values, version: ApiVersion): ToolSettings {
	const read = <T>(field: Field, parse: Parser<T>): T | undefined => values.optional(field, parse);
	const settings = {
		description: read(fields.description, description),
		url: read(fields.url, webhookUrl),
		source: read(fields.source, source),
		sourceTurnId: read(fields.sourceTurnId, turnId),
		authSecret: read(secretField, version.isDated ? datedSecret : unversionedSecret),
		timeoutMs: read(fields.timeoutMs, timeoutMs),
		inputSchema: read(inputForm.jsonField, jsonSchema),
		outputSchema: read(outputForm.jsonField, jsonSchema),
		runtimeTypes: read(fields.runtimeTypes, someOf(['browser', 'desktop', 'spreadsheet'])),
		modes: read(fields.modes, someOf(['sync', 'async'])),
	};
	if (version.isDated && settings.modes) throw unsupported(version, 'modes');
	if (version.isDated && settings.runtimeTypes?.includes('spreadsheet')) {
		throw unsupported(version, 'the runtime type "spreadsheet"');
	}
	return settings;
}

const ONLY_FOR: Array<[setting: keyof ToolSettings, label: string, kinds: string[]]> = [
	['url', fields.url.displayName, ['webhook']],
	['authSecret', secretField.displayName, ['webhook']],
	['source', fields.source.displayName, ['code']],
	['sourceTurnId', fields.sourceTurnId.displayName, ['workflow']],
	['timeoutMs', fields.timeoutMs.displayName, ['webhook', 'code']],
	['inputSchema', inputForm.jsonField.displayName, ['webhook', 'code']],
	['outputSchema', outputForm.jsonField.displayName, ['webhook', 'code']],
];

export function assertSuitsKind(settings: ToolSettings, kind: string): void {
	for (const [setting, label, kinds] of ONLY_FOR) {
		if (isBlank(settings[setting]) || kinds.includes(kind)) continue;
		throw new Problem(
			`'${label}' does not apply to a ${kind} tool`,
			'Leave it out, as BCTRL cannot change the type of a tool',
		);
	}
}
