import type { ICredentialDataDecryptedObject } from 'n8n-workflow';

import { oncePerObject } from '../memo';
import { assertNoFormulaError, isNone, NONE } from '../parse/cellText';
import { labelled, Problem } from '../problem';

export interface ApiVersion {
	name: string;
	/** Only a dated version takes the version, Space and idempotency headers. */
	isDated: boolean;
}

const current: ApiVersion = { name: '2026-10-03', isDated: true };
const unversioned: ApiVersion = { name: 'unversioned', isDated: false };

export function unsupported(version: ApiVersion, feature: string): Problem {
	const other = version.isDated ? unversioned : current;
	return new Problem(
		`The API version "${version.name}" does not support ${feature}`,
		`Do without, or set the credential's 'API Version' to "${other.name}" if the server speaks it`,
	);
}

export function requireDated(version: ApiVersion, feature: string): void {
	if (!version.isDated) throw unsupported(version, feature);
}

/** The routes for managing tools, which are all that we know of the unversioned API. */
export const UNVERSIONED_ROUTE = /^\/v1\/(auth\/|spaces|tools(\/[^/]+)?$)/;

export const DEFAULT_BASE_URL = 'https://api.bctrl.ai';

/** Answers for any valid key. */
export const IDENTITY_PATH = '/v1/auth/whoami';

const FIT_FOR_HEADER = /^[!-~]*$/;

const LABELS = {
	apiKey: 'API Key',
	baseUrl: 'Base URL',
	subaccountId: 'Subaccount ID',
	apiVersion: 'API Version',
};

type Field = keyof typeof LABELS;

/** For a hidden field. n8n hands over only the results of expressions, so this names the fields that have one. */
export const EXPRESSION_FIELDS = `={{ ${JSON.stringify(Object.keys(LABELS))}.filter((name) => /^=.*[{]/s.test($rawParameter['&' + name])).join() }}`;

export interface Connection {
	apiKey: string;
	baseUrl: string;
	subaccountId: string;
	version: ApiVersion;
	headers: Record<string, string>;
}

/** Once for each credential, though n8n asks for every request. */
export const readConnection = oncePerObject(cleanedUp);

/** Cleans up a credential as people paste it. Its messages never show a value. */
function cleanedUp(credential: ICredentialDataDecryptedObject): Connection {
	const field = (name: Field) => readField(credential, name);
	const apiKey = field('apiKey').replace(/^bearer\s+/i, '');
	if (!apiKey || !FIT_FOR_HEADER.test(apiKey)) {
		throw invalid('apiKey', 'is empty or holds a space or an unusual character');
	}
	const subaccountId = field('subaccountId');
	if (!FIT_FOR_HEADER.test(subaccountId)) {
		throw invalid('subaccountId', 'holds a space or an unusual character');
	}
	const version = [current, unversioned].find(
		({ name }) => name === (field('apiVersion') || current.name),
	);
	if (!version) throw invalid('apiVersion', 'is not one of those offered');

	return {
		apiKey,
		baseUrl: readBaseUrl(field('baseUrl') || DEFAULT_BASE_URL),
		subaccountId,
		version,
		headers: {
			Authorization: `Bearer ${apiKey}`,
			...(version.isDated && { 'BCTRL-Version': version.name }),
			...(subaccountId && { 'BCTRL-Subaccount-Id': subaccountId }),
		},
	};
}

/** Empty means the field's default, such as the whole organization, so an expression cannot give it by accident. */
function readField(credential: ICredentialDataDecryptedObject, name: Field): string {
	const { [name]: value, expressionFields = name } = credential;
	if ((value ?? '') === '' && !String(expressionFields).includes(name)) return '';
	const text = String(value ?? '').trim();
	labelled(LABELS[name], () => assertNoFormulaError(text));
	if (text) return isNone(text) ? '' : text;
	throw new Problem(
		`The credential's '${LABELS[name]}' is only a space, or an expression that gives no value`,
		'Check the spelling and letter case of the field that it names, and that each item has a value there',
	).with(name === 'subaccountId' && `For the whole organization, give the word ${NONE}`);
}

function readBaseUrl(typed: string): string {
	const url = /^https?:\/\//i.test(typed) && URL.parse(typed);
	if (!url || url.href !== url.origin + url.pathname) {
		throw invalid('baseUrl', `must be an address like ${DEFAULT_BASE_URL}, with no query or login`);
	}
	const prefix = url.pathname.split('/').filter(Boolean);
	if (prefix.at(-1) === 'v1') prefix.pop();
	return [url.origin, ...prefix].join('/');
}

const invalid = (name: Field, cause: string): Problem =>
	new Problem(
		`The credential's '${LABELS[name]}' ${cause}`,
		'Open the credential and enter it again',
	);
