import type { ICredentialDataDecryptedObject } from 'n8n-workflow';

import { Problem } from '../problem';
import { versions, type ApiVersion } from './versions';

export const DEFAULT_BASE_URL = 'https://api.bctrl.ai';

const FIT_FOR_HEADER = /^[!-~]*$/;

export interface Connection {
	apiKey: string;
	baseUrl: string;
	subaccountId: string;
	version: ApiVersion;
	headers: Record<string, string>;
}

/** Cleans up a credential as people paste it. Its messages never show a value. */
export function readConnection(credential: ICredentialDataDecryptedObject): Connection {
	const field = (name: string): string => String(credential[name] ?? '').trim();

	const apiKey = field('apiKey').replace(/^bearer\s+/i, '');
	if (!apiKey || !FIT_FOR_HEADER.test(apiKey)) {
		throw invalid('API Key', 'is empty or holds a space or an unusual character');
	}
	const subaccountId = field('subaccountId');
	if (!FIT_FOR_HEADER.test(subaccountId)) {
		throw invalid('Subaccount ID', 'holds a space or an unusual character');
	}
	const version = versions.find(({ name }) => name === (field('apiVersion') || versions[0].name));
	if (!version) throw invalid('API Version', 'is not one of those offered');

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

function readBaseUrl(typed: string): string {
	const url = /^https?:\/\//i.test(typed) && URL.parse(typed);
	if (!url || url.href !== url.origin + url.pathname) {
		throw invalid(
			'Base URL',
			`must be an address like ${DEFAULT_BASE_URL}, with no query or login`,
		);
	}
	const prefix = url.pathname.split('/').filter(Boolean);
	if (prefix.at(-1) === 'v1') prefix.pop();
	return [url.origin, ...prefix].join('/');
}

const invalid = (label: string, cause: string): Problem =>
	new Problem(`The credential's '${label}' ${cause}`, 'Open the credential and enter it again');
