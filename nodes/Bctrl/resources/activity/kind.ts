import { target } from '../../form/fields';
import type { Field } from '../../form/values';
import type { Client } from '../../http/client';
import type { List } from '../../http/pager';
import type { ApiRequest, Expected } from '../../http/request';
import type { WriteRecord } from '../../http/writeRecord';
import { oneOf, type Parser } from '../../parse/scalars';
import { hasStatus, hideToken, ifMissing, Problem, quote } from '../../problem';
import type { Item } from '../../run/operation';
import type { Address } from '../../run/reference';
import type { Awaitable, Poll } from '../../run/waiting';
import { readChosenSpace } from '../space/locator';

const OPEN = ['queued', 'running', 'awaiting_input'] as const;
const STATUSES = [...OPEN, 'succeeded', 'failed', 'canceled', 'unknown'] as const;

export type Status = (typeof STATUSES)[number];

const isOver = ({ status }: { status: Status }) => !OPEN.some((each) => each === status);

export const anyStatus = oneOf(STATUSES);

export const statusField = target('Status', 'status', {
	type: 'options',
	default: 'awaiting_input',
	options: [
		{ name: 'Awaiting Input', value: 'awaiting_input' },
		{ name: 'Canceled', value: 'canceled' },
		{ name: 'Failed', value: 'failed' },
		{ name: 'Queued', value: 'queued' },
		{ name: 'Running', value: 'running' },
		{ name: 'Succeeded', value: 'succeeded' },
		{ name: 'Unknown', value: 'unknown' },
	],
});

/** A tool call or a task: it runs at BCTRL, may ask a question, and ends by itself. */
export interface Activity {
	id: string;
	status: Status;
}

interface Traits<T> extends Pick<Awaitable<T>, 'noun' | 'key' | 'timeoutHint'> {
	resource: string;
	root: string;
	isOne: Expected<T>;
	idField: Field;
	parseId: Parser<string>;
	cancelBody?: object;
	usualTimeoutSeconds: number;
	questionOf(activity: T): string | undefined;
	failureOf(activity: T): { subject: string; reason?: string | null; code?: string | null };
}

export type ActivityKind<T extends Activity> = ReturnType<typeof activityKind<T>>;

/** What tool calls and tasks have in common. With a request to start one, it is a `Startable`. */
export function activityKind<T extends Activity>(traits: Traits<T>) {
	const { noun, key, root, isOne, idField } = traits;

	const request = ({ space, ref }: Address, route = ''): Omit<ApiRequest, 'method'> => ({
		path: `${root}/${encodeURIComponent(ref)}${route}`,
		space,
		keepsDigits: true,
	});

	const notFound = ({ ref }: Address) =>
		ifMissing(
			`There is no ${noun} with the ID ${quote(ref)}`,
			`Check '${idField.displayName}', and that 'Space' is the one that it ran in`,
		);

	const read = async (client: Client, address: Address, poll?: Poll): Promise<T> =>
		client.read({ ...poll, ...request(address) }, isOne).catch(notFound(address));

	/** Cancels or answers it. If an earlier try did, it is only read. */
	async function post(
		client: Client,
		address: Address,
		[route, body]: [route: string, body: unknown],
		record?: WriteRecord,
	): Promise<T> {
		if (record?.resultId) return read(client, address);
		const sent: ApiRequest = { ...request(address, `/${route}`), method: 'POST', body };
		return client.write(sent, isOne, record).catch(notFound(address));
	}

	/** One that has ended is given as it is. */
	const cancel = async (client: Client, address: Address, record?: WriteRecord): Promise<T> =>
		post(client, address, ['cancel', traits.cancelBody], record).catch(async (error) => {
			const current = hasStatus(error, 409) && (await read(client, address));
			if (!current || !isOver(current)) throw error;
			return current;
		});

	return {
		...traits,
		read,
		post,
		cancel,
		endsByItself: true,
		outlastsExecution: true,
		end: (client: Client, address: Address) => cancel(client, address),
		stateOf: (each: T) => ({
			status: each.status,
			isOver: isOver(each),
			question: traits.questionOf(each),
		}),

		/** The one that the form names. */
		async chosen({ values, client }: Item): Promise<Address> {
			const ref = values.read(idField, traits.parseId);
			return { space: await readChosenSpace(values, client), ref };
		},

		list(space: string | undefined, query?: List<T>['query']): List<T> {
			return { path: root, space, query, keepsDigits: true, isEntry: (each) => isOne(each, 200) };
		},

		/** Throws if it has ended in any way but success. */
		assertNotFailed(activity: T, hint: string): void {
			const { id, status } = activity;
			if (!isOver(activity) || status === 'succeeded') return;
			const { subject, reason, code } = traits.failureOf(activity);
			const why = reason ? `: ${hideToken(reason)}` : ', and BCTRL gave no reason';
			const facts = { code: code ?? undefined, [`${key}Id`]: id };
			throw new Problem(`${subject} ended as ${status}${why}`, hint, facts);
		},
	};
}
