import { optionsField } from '../../form/options';
import { waitForm } from '../../form/waitFields';
import { eachItem, type Operation } from '../../run/operation';
import { browserField, browserId } from '../browser/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { inputFields, readInput } from './input';
import { invokeTool } from './invoke';
import { callOutput } from './output';

const wait = waitForm('call', { waits: true, seconds: 300 });

export const call: Operation = {
	resource: 'tool',
	entry: {
		name: 'Call',
		value: 'call',
		action: 'Call tool',
		description: 'Run a custom or built-in tool and get its result',
	},
	fields: [toolField, ...inputFields],
	options: [browserField, ...wait.fields],
	// Calls cost money and often share one browser.
	concurrency: { usual: 1, most: 1000 },
	plan: eachItem(async ({ values, json }, { client, concurrency, isForModel }) => {
		const waiting = wait.read(values);
		const runtimeId = values.group(optionsField).narrowing(browserField, browserId);
		const tool = await readTool(values, client);
		const input = await readInput(values, json, async () => await toolReader(client).get(tool));
		const invocation = { tool, input, runtimeId, waiting: waiting && { ...waiting, concurrency } };
		return {
			wants: [tool, input, runtimeId],
			run: async (progress) => ({
				json: callOutput(await invokeTool(client, invocation, progress), isForModel),
			}),
		};
	}),
};
