import type { Resource } from '../../run/operation';
import { cancelOperation, getOperation } from '../activity/operations';
import { call } from './call';
import { getAll } from './getAll';
import { getInputFields } from './inputForm';
import { outcomeOf } from './invoke';
import { callItem } from './output';
import { respond } from './respond';
import { calls } from './routes';

const get = getOperation(
	calls,
	[],
	({ context, client }) =>
		async (current, mustSucceed, space) =>
			callItem(context, await outcomeOf(client, current, mustSucceed, space)),
);

export const toolCallResource: Resource = {
	entry: { name: 'Tool Call', value: 'toolCall', defaultOperation: 'get' },
	mayFollowDryRun: true,
	operations: [call, cancelOperation(calls), get, getAll, respond],
	methods: { resourceMapping: { getInputFields } },
};
