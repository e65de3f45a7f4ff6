import type { INodeProperties } from 'n8n-workflow';

import { isPending, ToolCalls } from './routes';
import type { ToolCall } from '../../http/request';
import { identifier, quote, type Parser } from '../../parse/scalars';
import { fromList, readTarget, toolField } from '../../locators';
import { Problem } from '../../problem';
import { readPatience, waitFields } from './fields';
import { inputFields, readInput } from './input';
import { optionsField, type Operation } from '../../run/operation';

const browser: INodeProperties = {
	displayName: 'Browser',
	name: 'browser',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description: 'The running browser that the tool acts on, if it needs one',
	typeOptions: { loadOptionsDependsOn: ['space.value'] },
	modes: [
		fromList('searchBrowsers'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. br_u3fQ…' },
	],
};

const browserId: Parser<string> = (value) => {
	const id = identifier(value);
	if (id.startsWith('br_')) return id;
	throw new Problem(
		`cannot be ${quote(id)}`,
		'Pick a browser, or enter its ID, which starts with "br_"',
	);
};

export const callTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Call',
		value: 'call',
		action: 'Call tool',
		description: 'Run a custom or built-in tool and get its result',
	},
	fields: [toolField, ...inputFields],
	options: [browser, ...waitFields(true)],
	// Calls cost money and often share one browser.
	concurrency: { usual: 1, most: 1000 },
	async plan(values, { client, tools, concurrency, logger }, item) {
		const target = readTarget(values);
		const calls = new ToolCalls(client, target.space, concurrency);
		const patience = readPatience(values, true);
		const runtimeId = values.group(optionsField).optional(browser, browserId);
		const input = await readInput(values, item, async () => await tools.get(target));

		return {
			async run(progress) {
				const since = Date.now();
				let call = progress.callId
					? await calls.get(progress.callId)
					: await calls.start(target.ref, { input, runtimeId }, patience !== undefined, progress);
				const callId = (progress.callId = call.id);
				try {
					if (patience) call = await calls.waitFor(call, patience, since);
					// Only a call that is known to have failed may be started again.
					if (call.status === 'failed') progress.callId = undefined;
					assertNotEndedBadly(call);
					return await calls.withResult(call);
				} catch (error) {
					throw Problem.from(error).with('', { callId });
				} finally {
					if (client.gate.isStopped && !call.finishedAt) {
						await calls
							.cancel(callId, progress, 'send')
							.catch(({ message }: Error) => logger.warn(`Could not cancel ${callId}: ${message}`));
					}
				}
			},
		};
	},
};

function assertNotEndedBadly(call: ToolCall): void {
	const { tool, status, error } = call;
	if (isPending(call) || status === 'awaiting_input' || status === 'succeeded') return;
	throw new Problem(
		`The call of "${tool}" ended as ${status}: ${error?.message}`,
		status === 'failed'
			? ''
			: `It may have taken effect, so a retry does not start a call again that ended as ${status}`,
		{ code: error?.code },
	);
}
