import type { Request } from 'express';
import { isDeepStrictEqual } from 'node:util';

import { contract, type Contract, type Version } from './contract';
import { found, Refusal, type Answer, type Check, type Route } from './route';
import type { Json, State } from './state';

const REASONS = {
	400: 'invalid_input',
	401: 'unauthorized',
	402: 'capability_limit_exceeded',
	403: 'capability_denied',
	404: 'not_found',
	409: 'conflict',
	429: 'rate_limited',
};

/** What BCTRL does for every route: the key, the contract, the Space and idempotency. */
export class Gateway {
	private readonly contract: Contract;

	private readonly outcomes = new Map<string, { request: unknown[]; answer?: Answer }>();

	constructor(
		private readonly state: State,
		private readonly version: Version,
		private readonly apiKey: string,
	) {
		this.contract = contract(version);
	}

	async answer(route: Route, request: Request, requestId: string): Promise<Answer> {
		const refuse = (error: unknown): Answer => {
			if (error instanceof Refusal) return this.refusal(error, requestId);
			throw error;
		};
		if (request.get('authorization') !== `Bearer ${this.apiKey}`) {
			return refuse(new Refusal(401, 'auth.invalid', 'The API key is not valid'));
		}
		const key = this.version !== 'unversioned' && request.get('idempotency-key');
		if (!key || route.method === 'get') return await this.handle(route, request).catch(refuse);

		const asked = [request.method, request.url, request.get('bctrl-space'), request.body];
		const earlier = this.outcomes.get(key);
		if (key.length > 200) return refuse(new Refusal(400, 'idempotency_key.invalid', 'Too long'));
		if (earlier && !isDeepStrictEqual(earlier.request, asked)) {
			return refuse(new Refusal(409, 'idempotency.mismatch', 'The key belongs to another request'));
		}
		if (earlier) {
			const busy = new Refusal(409, 'idempotency_key_in_progress', 'The request is still running');
			return earlier.answer ?? refuse(busy);
		}
		this.outcomes.set(key, { request: asked });
		const answer = structuredClone(await this.handle(route, request).catch(refuse));
		this.outcomes.set(key, { request: asked, answer });
		return answer;
	}

	refusal({ status, code, message, details }: Refusal, requestId: string): Answer {
		const hint = `See the documentation of ${code}`;
		const rest = { code, reasonClass: REASONS[status] ?? 'server', requestId, hint, details };
		const isFlat = this.version === 'unversioned';
		return { status, body: isFlat ? { error: message, ...rest } : { error: { message, ...rest } } };
	}

	private async handle(route: Route, request: Request): Promise<Answer> {
		const isCurrent = this.version !== 'unversioned';
		if (isCurrent && (request.get('bctrl-version') ?? this.version) !== this.version) {
			throw new Refusal(400, 'request.version_unsupported', 'The version is not supported');
		}
		const subaccountId = request.get('bctrl-subaccount-id') ?? null;
		const spaces = this.state.spaces.filter((each) => each.subaccountId === subaccountId);
		if (spaces.length === 0) {
			throw new Refusal(403, 'auth.subaccount_invalid', 'The subaccount is not valid');
		}
		if (this.state.subaccounts[subaccountId ?? '']?.status === 'archived') {
			throw new Refusal(403, 'subaccount.archived', 'The subaccount is archived');
		}
		const query = this.checked(route.query ?? 'noQuery', { ...request.query });
		if (!route.body && request.body?.length)
			throw new Refusal(400, 'request.invalid', 'Send no body');
		const parse = route.isMultipart ? parseForm : parseBody;
		const body = route.body && this.checked(route.body, await parse(request));

		const name = isCurrent ? request.get('bctrl-space') : undefined;
		const id = route.body === 'createTool' ? body.spaceId : query.spaceId;
		const space = spaces.find((each) =>
			name === undefined
				? each.id === id || ((id ?? 'default') === 'default' && each.isDefault)
				: [each.id, each.name].includes(name),
		);
		const spaceId = found(space, 'space').id;
		if (space?.status === 'deleting')
			throw new Refusal(409, 'space.deleting', 'It is being deleted');
		const visibleSpaceIds = (name ?? id) ? [spaceId] : spaces.map((each) => each.id).reverse();
		const params = request.params as Record<string, string>;
		return await route.handle({ params, query, body, subaccountId, spaceId, visibleSpaceIds });
	}

	private checked(check: Check, value: Json): Json {
		const validate = typeof check === 'string' ? this.contract[check] : check;
		if (validate(value)) return value;
		const issues = validate.errors?.map(
			({ instancePath, message }) => `${instancePath} ${message}`,
		);
		throw new Refusal(400, 'request.invalid', 'The request does not fit the contract', { issues });
	}
}

function parseBody(request: Request): Json {
	if (!request.is('application/json')) {
		throw new Refusal(400, 'request.invalid_content_type', 'Send application/json');
	}
	try {
		return JSON.parse(request.body);
	} catch {
		throw new Refusal(400, 'request.invalid_json', 'The body is not JSON');
	}
}

async function parseForm(request: Request): Promise<Json> {
	const headers = { 'Content-Type': request.get('content-type') ?? '' };
	const form = await new Response(request.body, { headers }).formData().catch(() => {
		throw new Refusal(400, 'request.invalid_content_type', 'Send multipart/form-data');
	});
	return Object.fromEntries(form as Json);
}
