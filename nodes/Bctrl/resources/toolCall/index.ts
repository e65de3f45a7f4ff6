import type { Resource } from '../../run/operation';
import { cancelOperation, getOperation } from '../activity/operations';
import { call } from './call';
import { getAll } from './getAll';
import { getInputFields } from './inputForm';
import { assertNoFailureInResult } from './invoke';
import { callItem, withResult } from './output';
import { respond } from './respond';
import { calls } from './routes';

const get = getOperation(
	calls,
	[],
	({ context, client }) =>
		async (waited, { space, mustSucceed }) => {
			const outcome = await withResult(client, space, waited);
			if (mustSucceed) await assertNoFailureInResult(client, space, outcome);
			return await callItem(context, outcome);
		},
);

export const toolCallResource: Resource = {
	entry: { name: 'Tool Call', value: 'toolCall', defaultOperation: 'get' },
	mayFollowDryRun: true,
	operations: [call, cancelOperation(calls), get, getAll, respond],
	methods: { resourceMapping: { getInputFields } },
};
