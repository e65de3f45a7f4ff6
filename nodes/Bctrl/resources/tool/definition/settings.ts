import type { JsonObject } from 'n8n-workflow';

import { target } from '../../../form/fields';
import { inputForm, outputForm } from '../../../form/schemaForm';
import type { Field, Values } from '../../../form/values';
import { unsupported, type ApiVersion } from '../../../http/connection';
import { assertUndamaged, isNone } from '../../../parse/cellText';
import {
	isBlank,
	oneOf,
	setOf,
	text,
	trimmed,
	upTo,
	wholeNumber,
	type Parser,
} from '../../../parse/scalars';
import { httpUrl } from '../../../parse/urls';
import { Problem, quote } from '../../../problem';
import { idOf } from '../../../run/reference';
import { jsonSchema } from '../../../schema/userSchema';
import { secretField, secretName, secretReference } from '../../secret/locator';
import { isServedUrl } from '../routes';
import * as fields from './fields';

export const TOOL_NAME = /^[a-z][a-z0-9]*([._-][a-z0-9]+)+$/;

/** A name as it was typed, which may yet get a namespace or be fixed. */
export const typedName = upTo(200, trimmed);

export const toolName: Parser<string> = (value) => {
	const name = typedName(value);
	if (TOOL_NAME.test(name)) return name;
	throw notAToolName(name, suggestName(name));
};

export const notAToolName = (name: string, suggestion?: string): Problem =>
	new Problem(
		`cannot be ${quote(name)}: it takes two or more lowercase words joined by a dot, hyphen or underscore`,
		suggestion ? `Try "${suggestion}"` : 'Write each word with the letters a to z',
	);

/** The nearest name that BCTRL takes. There is none if a letter or a part between dots would be lost. */
export function suggestName(name: string): string | undefined {
	if (TOOL_NAME.test(name)) return name;
	const latin = name.normalize('NFKD').replace(/\p{M}/gu, '');
	const isLost = (part: string) => !/[a-z\d]/i.test(part);
	if (/(?![a-z\d])[\p{L}\p{N}]/iu.test(latin) || latin.split('.').some(isLost)) return undefined;
	const joined = latin
		.replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$2_')
		.toLowerCase()
		.replace(/[^a-z0-9]+/g, (gap) => (gap.includes('.') ? '.' : gap === '-' ? gap : '_'))
		.replace(/^[._-]|[._-]$/g, '');
	return TOOL_NAME.test(joined) ? joined : `my.${joined}`;
}

export const baseNamespaceField = target('Namespace', 'namespace', { placeholder: 'e.g. billing' });

export const namespace: Parser<string> = (value) => {
	const name = upTo(198, trimmed)(value).replace(/\.\*?$/, '');
	if (TOOL_NAME.test(`${name}.x`)) return name;
	throw new Problem(
		`cannot be ${quote(value)}`,
		'Use lowercase words joined by a hyphen or underscore, such as billing or sales-eu',
	);
};

export const isUnder = (prefix: string | undefined, name: string): boolean =>
	!prefix || name.startsWith(`${prefix}.`);

/** A prefix in other letter case is replaced, as 'Fix Names' would make "sales_force" of "SalesForce". */
export function inNamespace(prefix: string | undefined, name: string): string {
	if (!prefix) return name;
	return `${prefix}.${isUnder(prefix, name.toLowerCase()) ? name.slice(prefix.length + 1) : name}`;
}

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
	renamedFrom?: string;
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

export const LONGEST_DESCRIPTION = 2000;

export const description = upTo(LONGEST_DESCRIPTION, text);

export const timeoutMs = wholeNumber(1, 120_000);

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
		'is that of a tool served by n8n, whose workflow a copy would run too',
		'Leave such tools out. To serve one in another Space, duplicate its workflow and change the Space there',
	);
};

export const underBase = <T>(baseUrl: string | undefined, url: T): T | string =>
	baseUrl && typeof url === 'string' && url.trim().startsWith('/') ? baseUrl + url.trim() : url;

/** Nothing picked means "not given". */
const someOf =
	(choices: string[]): Parser<string[] | undefined> =>
	(value) => {
		const picked = setOf(oneOf(choices))(value);
		return picked.length > 0 ? picked : undefined;
	};

const orNone = (parse: Parser<string>) => (value: unknown) => (isNone(value) ? null : parse(value));
const [datedSecret, unversionedSecret] = [orNone(secretReference), orNone(secretName)];

export const signingSecret = ({ isDated }: ApiVersion): Parser<string | null> =>
	isDated ? datedSecret : unversionedSecret;

const turnId = idOf('turn');

/** The one setting that a tool of this kind cannot do without. */
export function readImplementation(values: Values, type: Kind, baseUrl?: string): ToolSettings {
	if (type === 'webhook')
		return { url: values.read(fields.url, (url) => webhookUrl(underBase(baseUrl, url))) };
	if (type === 'code') return { source: values.read(fields.source, source) };
	return { sourceTurnId: values.read(fields.sourceTurnId, turnId) };
}

/** Every setting, each one optional. */
export function readSettings(values: Pick<Values, 'optional'>, version: ApiVersion): ToolSettings {
	const read = <T>(field: Field, parse: Parser<T>): T | undefined => values.optional(field, parse);
	const settings = {
		description: read(fields.description, description),
		url: read(fields.url, webhookUrl),
		source: read(fields.source, source),
		sourceTurnId: read(fields.sourceTurnId, turnId),
		authSecret: read(secretField, signingSecret(version)),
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

const ONLY_FOR: Array<[Field, kinds: string[]]> = [
	[fields.url, ['webhook']],
	[secretField, ['webhook']],
	[fields.source, ['code']],
	[fields.sourceTurnId, ['workflow']],
	[fields.timeoutMs, ['webhook', 'code']],
	[inputForm.jsonField, ['webhook', 'code']],
	[outputForm.jsonField, ['webhook', 'code']],
];

export function assertSuitsKind(settings: ToolSettings, kind: string): void {
	for (const [{ name, displayName }, kinds] of ONLY_FOR) {
		if (isBlank(settings[name as keyof ToolSettings]) || kinds.includes(kind)) continue;
		throw new Problem(
			`'${displayName}' does not apply to a ${kind} tool`,
			'Leave it out, as BCTRL cannot change the type of a tool',
		);
	}
}
