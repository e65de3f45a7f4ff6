import { closed, id, pageQuery, requestBody, requestQuery } from './contract';

const boolean = { type: 'boolean' };
const integer = (minimum: number, maximum: number) => ({ type: 'integer', minimum, maximum });
const spaceId = { anyOf: [id('sp'), { const: 'default' }] };
const name = { type: 'string', minLength: 1, maxLength: 120, pattern: '^(?![A-Za-z0-9]+_)' };
const search = { type: 'string', minLength: 1, maxLength: 120 };
const country = { type: 'string', minLength: 2, maxLength: 2 };

/** The part of BCTRL's contract for browsers that the package uses. Anything else is refused. */
export const accepted = {
	create: requestBody(
		closed({
			name,
			headless: boolean,
			recording: boolean,
			stealth: { enum: ['normal', 'best', 'experimental'] },
			timeoutSeconds: integer(1, 3600),
			expireAfterIdleDays: integer(1, 365),
			proxy: closed({ type: { const: 'managed-rotating' }, country }, ['type']),
		}),
	),
	start: requestBody(closed({})),
	stop: requestBody(closed({ discardState: boolean })),
	wait: requestQuery(closed({ spaceId, wait: integer(0, 60) })),
	page: pageQuery({ spaceId, q: search, status: { enum: ['idle', 'running'] } }),
	runPage: pageQuery({ spaceId }),
};
