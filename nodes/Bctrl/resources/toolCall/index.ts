import type { Resource } from '../../run/operation';
import { call } from './call';
import { cancel } from './cancel';
import { get } from './get';
import { getAll } from './getAll';
import { getInputFields } from './inputForm';
import { respond } from './respond';

export const toolCallResource: Resource = {
	entry: { name: 'Tool Call', value: 'toolCall', defaultOperation: 'get' },
	operations: [call, cancel, get, getAll, respond],
	methods: { resourceMapping: { getInputFields } },
};
