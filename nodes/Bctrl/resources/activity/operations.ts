import type { INodeProperties } from 'n8n-workflow';

import { waitForm } from '../../form/waitFields';
import { eachItem, type Item, type Operation } from '../../run/operation';
import type { Output } from '../../run/output';
import { waitFor } from '../../run/waiting';
import type { Activity, ActivityKind } from './kind';

export function cancelOperation<T extends Activity>(kind: ActivityKind<T>): Operation {
	const { resource, noun, key, idField } = kind;
	const description = `Stop a ${key} that has not ended yet`;
	return {
		resource,
		entry: { name: 'Cancel', value: 'cancel', action: `Cancel ${noun}`, description },
		fields: [idField],
		plan: eachItem(async (item) => {
			const chosen = await kind.chosen(item);
			return {
				changes: chosen.ref,
				sends: chosen,
				run: async (progress) => ({
					json: { [key]: await kind.cancel(item.client, chosen, progress) },
				}),
			};
		}),
	};
}

/** Makes an item's output. One that was waited for must also be a success. */
export type OutputOf<T> = (activity: T, mustSucceed: boolean, space?: string) => Promise<Output>;

/** @param readOutput Reads an item's `options`. */
export function getOperation<T extends Activity>(
	kind: ActivityKind<T>,
	options: INodeProperties[],
	readOutput: (item: Item) => OutputOf<T>,
): Operation {
	const { resource, noun, key, idField, usualTimeoutSeconds } = kind;
	const form = waitForm(key, { waits: false, seconds: usualTimeoutSeconds });
	const description = `Read a ${key}'s status, and its result once it has one`;
	return {
		resource,
		entry: { name: 'Get', value: 'get', action: `Get ${noun}`, description },
		fields: [idField],
		options: [...options, ...form.fields],
		showsQuestionLink: true,
		plan: eachItem(async (item) => {
			const wait = form.read(item.values);
			const outputOf = readOutput(item);
			const chosen = await kind.chosen(item);
			return {
				async run() {
					const current = await waitFor(item.client, kind, chosen, wait);
					if (wait) kind.assertNotFailed(current, 'Get, without waiting, gives it as data');
					return outputOf(current, wait !== undefined, chosen.space);
				},
			};
		}),
	};
}
