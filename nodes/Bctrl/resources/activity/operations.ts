import type { INodeProperties } from 'n8n-workflow';

import { waitForm } from '../../form/waitFields';
import { eachItem, type Item, type Operation } from '../../run/operation';
import type { Output } from '../../run/output';
import { waitFor, type Waited } from '../../run/waiting';
import type { Activity, ActivityKind } from './kind';

export function cancelOperation<T extends Activity>(kind: ActivityKind<T>): Operation {
	const { resource, noun, key, idField } = kind.traits;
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
export type OutputOf<T> = (
	waited: Waited<T>,
	how: { space?: string; mustSucceed: boolean },
) => Promise<Output>;

/** @param readOutput Reads an item's `options`. */
export function getOperation<T extends Activity>(
	kind: ActivityKind<T>,
	options: INodeProperties[],
	readOutput: (item: Item) => OutputOf<T>,
): Operation {
	const { resource, noun, key, idField, usualTimeoutSeconds } = kind.traits;
	const form = waitForm(key, { waits: false, seconds: usualTimeoutSeconds });
	const description = `Read a ${key}'s status, and its result once it has one`;
	return {
		resource,
		entry: { name: 'Get', value: 'get', action: `Get ${noun}`, description },
		fields: [idField],
		options: [...options, ...form.fields],
		showsQuestionLink: true,
		mayFollowDryRun: true,
		plan: eachItem(async (item) => {
			const wait = form.read(item);
			const outputOf = readOutput(item);
			const { space, ref } = await kind.chosen(item);
			return {
				async run() {
					const waited = await waitFor(item.client, kind.in(space), ref, wait);
					if (wait) kind.assertNotFailed(waited.current, 'Get, without waiting, gives it as data');
					return await outputOf(waited, { space, mustSucceed: wait !== undefined });
				},
			};
		}),
	};
}
