import type { Field } from '../../form/values';
import type { Client } from '../../http/client';
import type { List } from '../../http/pager';
import type { ApiRequest, Expected } from '../../http/request';
import type { WriteRecord } from '../../http/writeRecord';
import { oneOf, quote, type Parser } from '../../parse/scalars';
import { adding, hideToken, ifMissing, Problem, type Facts } from '../../problem';
import type { Item } from '../../run/operation';
import type { Address } from '../../run/reference';
import type { Startable } from '../../run/started';
import type { Poll } from '../../run/waiting';
import { readChosenSpace } from '../space/locator';

const OPEN = ['queued', 'running', 'awaiting_input'] as const;
const STATUSES = [...OPEN, 'succeeded', 'failed', 'canceled', 'unknown'] as const;

export type Status = (typeof STATUSES)[number];

const isOver = ({ status }: { status: Status }): boolean => !OPEN.some((each) => each === status);

export const anyStatus = oneOf(STATUSES);

export const statusField: Field<'target'> = {
	displayName: 'Status',
	name: 'status',
	type: 'options',
	kind: 'target',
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
};

/** A tool call or a task: it runs at BCTRL, may ask a question, and ends by itself. */
export interface Activity {
	id: string;
	status: Status;
}

interface Traits<T> {
	noun: string;
	resource: string;
	/** Its key in the node's output. */
	key: 'call' | 'task';
	root: string;
	isOne: Expected<T>;
	idField: Field;
	parseId: Parser<string>;
	cancelBody?: object;
	usualTimeoutSeconds: number;
	timeoutHint: string;
	questionOf(activity: T): string | undefined;
	failureOf(activity: T): { subject: string; reason?: string | null; code?: string | null };
}

/** What tool calls and tasks have in common. */
export class ActivityKind<T extends Activity> {
	constructor(readonly traits: Traits<T>) {}

	/** The one that the form names. */
	async chosen({ values, client }: Item): Promise<Address> {
		const ref = values.read(this.traits.idField, this.traits.parseId);
		return { space: await readChosenSpace(values, client), ref };
	}

	list(space: string | undefined, query?: List<T>['query']): List<T> {
		const { root, isOne } = this.traits;
		return { path: root, space, query, keepsDigits: true, isEntry: (each) => isOne(each, 200) };
	}

	async read(client: Client, address: Address, poll?: Poll): Promise<T> {
		const request = { ...poll, ...this.request(address) };
		return await client.read(request, this.traits.isOne).catch(this.notFound(address));
	}

	/** Cancels or answers it. If an earlier try did, it is only read. */
	async post(
		client: Client,
		address: Address,
		[route, body]: [route: string, body: unknown],
		record?: WriteRecord,
	): Promise<T> {
		if (record?.resultId) return await this.read(client, address);
		const request: ApiRequest = { ...this.request(address, `/${route}`), method: 'POST', body };
		return await client
			.write(request, this.traits.isOne, record)
			.catch(this.notFound(address))
			.catch(adding('', this.factsOf(address.ref)));
	}

	async cancel(client: Client, address: Address, record?: WriteRecord): Promise<T> {
		return await this.post(client, address, ['cancel', this.traits.cancelBody], record);
	}

	/** How those of a Space are waited for and ended. */
	in(space: string | undefined): Omit<Startable<T>, 'request' | 'explain'> {
		const { noun, isOne, timeoutHint, questionOf } = this.traits;
		return {
			...{ noun, isOne, timeoutHint, endsByItself: true, outlastsExecution: true },
			read: async (client, ref, poll) => await this.read(client, { space, ref }, poll),
			end: async (client, ref) => await this.cancel(client, { space, ref }),
			stateOf: (each) => ({
				status: each.status,
				isOver: isOver(each),
				question: questionOf(each),
			}),
			factsOf: (id) => this.factsOf(id),
		};
	}

	/** Throws if it has ended in any way but success. */
	assertNotFailed(activity: T, hint: string): void {
		const { id, status } = activity;
		if (!isOver(activity) || status === 'succeeded') return;
		const { subject, reason, code } = this.traits.failureOf(activity);
		const why = reason ? `: ${hideToken(reason)}` : ', and BCTRL gave no reason';
		const facts = { code: code ?? undefined, ...this.factsOf(id) };
		throw new Problem(`${subject} ended as ${status}${why}`, hint, facts);
	}

	private factsOf(id: string): Facts {
		return { [`${this.traits.key}Id`]: id };
	}

	private request({ space, ref }: Address, route = ''): Omit<ApiRequest, 'method'> {
		const path = `${this.traits.root}/${encodeURIComponent(ref)}${route}`;
		return { path, space, keepsDigits: true };
	}

	private notFound({ ref }: Address): (error: unknown) => never {
		const { noun, idField } = this.traits;
		return ifMissing(
			`There is no ${noun} with the ID ${quote(ref)}`,
			`Check '${idField.displayName}', and that 'Space' is the one that it ran in`,
		);
	}
}
