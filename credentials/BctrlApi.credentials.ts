import type {
	ICredentialDataDecryptedObject,
	ICredentialTestRequest,
	ICredentialType,
	IHttpRequestOptions,
	INodeProperties,
	Icon,
} from 'n8n-workflow';

import {
	DEFAULT_BASE_URL,
	EXPRESSION_FIELDS,
	IDENTITY_PATH,
	readConnection,
} from '../nodes/Bctrl/http/connection';

const REFUSALS = {
	unauthorized: "BCTRL does not accept this key. Check 'API Key'.",
	capability_denied: "BCTRL denies this key access. Check 'API Key' and 'Subaccount ID'.",
	invalid_input: "BCTRL refuses these settings. Check 'API Version' and 'Subaccount ID'.",
	rate_limited: "BCTRL's rate limit is used up. Try again in a moment.",
	server: 'BCTRL cannot answer just now. Try again later.',
	upstream: 'BCTRL cannot answer just now. Try again later.',
};

const NOT_BCTRL = "This address does not answer as BCTRL's API, or it redirects. Check 'Base URL'.";

const failWhen = (key: string, value: string | undefined, message: string) => ({
	type: 'responseSuccessBody' as const,
	properties: { key, value, message },
});

export class BctrlApi implements ICredentialType {
	name = 'bctrlApi';

	displayName = 'BCTRL API';

	icon: Icon = {
		light: 'file:../nodes/Bctrl/bctrl.svg',
		dark: 'file:../nodes/Bctrl/bctrl.dark.svg',
	};

	documentationUrl = 'https://platform.bctrl.ai';

	properties: INodeProperties[] = [
		{
			displayName: 'API Key',
			name: 'apiKey',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			default: DEFAULT_BASE_URL,
			// n8n shows no more than the code when the test cannot connect.
			hint: 'Check this if the test says ECONNREFUSED, ENOTFOUND or EPROTO',
			description: "BCTRL's local gateway is at http://localhost:8787",
		},
		{
			displayName: 'Subaccount ID',
			name: 'subaccountId',
			type: 'string',
			default: '',
			description: 'Lets an organization key act in one of its subaccounts',
		},
		{
			displayName: 'API Version',
			name: 'apiVersion',
			type: 'options',
			options: [
				{ name: '2026-10-03', value: '2026-10-03', description: 'The current API' },
				{
					name: 'Unversioned',
					value: 'unversioned',
					description: 'A server from before dated versions. It can only provision tools.',
				},
			],
			default: '2026-10-03',
		},
		{
			displayName: 'Fields With Expressions',
			name: 'expressionFields',
			type: 'hidden',
			default: EXPRESSION_FIELDS,
		},
		{
			displayName: 'Subaccount ID as Written',
			name: 'subaccountAsWritten',
			type: 'hidden',
			default: "={{ $rawParameter['&subaccountId'] ?? '' }}",
		},
	];

	async authenticate(
		credentials: ICredentialDataDecryptedObject,
		request: IHttpRequestOptions,
	): Promise<IHttpRequestOptions> {
		const { baseUrl, headers } = readConnection(credentials);
		return { ...request, baseURL: baseUrl, headers: { ...request.headers, ...headers } };
	}

	test: ICredentialTestRequest = {
		// Only the body tells BCTRL's 401 from a proxy's, so every status goes on to the rules.
		request: { url: IDENTITY_PATH, disableFollowRedirect: true, ignoreHttpStatusErrors: true },
		rules: [
			...Object.entries(REFUSALS).flatMap(([reasonClass, message]) => [
				failWhen('error.reasonClass', reasonClass, message),
				failWhen('reasonClass', reasonClass, message),
			]),
			failWhen('organizationId', undefined, NOT_BCTRL),
		],
	};
}
