import type {
	ICredentialDataDecryptedObject,
	ICredentialTestRequest,
	ICredentialType,
	IHttpRequestOptions,
	INodeProperties,
	Icon,
} from 'n8n-workflow';

import { DEFAULT_BASE_URL, readConnection } from '../nodes/Bctrl/http/connection';

const NOT_BCTRL = "This address does not answer as BCTRL's API. Check 'Base URL'.";

const statusMessages: Array<[statuses: number[], message: string]> = [
	[[401], "BCTRL does not accept this key. Check 'API Key'."],
	[[403], "BCTRL denies this key access. Check 'API Key' and 'Subaccount ID'."],
	[[301, 302, 303, 307, 308], "This address redirects. Put the final address in 'Base URL'."],
	[[404], NOT_BCTRL],
];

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
	];

	async authenticate(
		credentials: ICredentialDataDecryptedObject,
		request: IHttpRequestOptions,
	): Promise<IHttpRequestOptions> {
		const { baseUrl, headers } = readConnection(credentials);
		return { ...request, baseURL: baseUrl, headers: { ...request.headers, ...headers } };
	}

	test: ICredentialTestRequest = {
		request: { url: '/v1/auth/whoami', disableFollowRedirect: true },
		rules: [
			...statusMessages.flatMap(([statuses, message]) =>
				statuses.map((value) => ({
					type: 'responseCode',
					properties: { value, message },
				})),
			),
			{
				type: 'responseSuccessBody',
				properties: { key: 'organizationId', value: undefined, message: NOT_BCTRL },
			},
			// n8n applies both kinds of rule, though its type allows one at a time.
		] as ICredentialTestRequest['rules'],
	};
}
