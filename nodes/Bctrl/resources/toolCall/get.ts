import { waitForm } from '../../form/waitFields';
import { eachItem, type Operation } from '../../run/operation';
import { waitFor } from '../../run/waiting';
import { callIdField, readCall } from './fields';
import { callItem, withResult } from './output';
import { callActivity } from './routes';

const wait = waitForm('call', { waits: false, seconds: 300 });

export const get: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get tool call',
		description: "Read a call's status, and its result once it has one",
	},
	fields: [callIdField],
	options: wait.fields,
	plan: eachItem(async ({ values }, run) => {
		const { client, concurrency } = run;
		const waiting = wait.read(values);
		const { space, ref: id } = await readCall(values, client);
		const activity = callActivity(client, space);
		return {
			async run() {
				const waited = waiting
					? await waitFor(client, activity, id, { ...waiting, concurrency })
					: { current: await activity.read(id, {}), deadline: 0 };
				return await callItem(run, await withResult(client, space, waited));
			},
		};
	}),
};
