// BCTRL never returns a tool's source, so only a record of the last write can show that it is unchanged.
import type { IExecuteFunctions } from 'n8n-workflow';

import { hashOf } from '../../json';
import type { Tool } from '../tool/routes';

/** The whole workflow's, as one node may plan and another apply. n8n saves it unless the editor ran it. */
const recordOf = (context: IExecuteFunctions) => context.getWorkflowStaticData('global');

const keyOf = ({ id }: Pick<Tool, 'id'>): string => `bctrlSource ${id}`;

const proofOf = ({ currentRevisionId }: Tool, source: string): string =>
	hashOf([currentRevisionId, source]);

export const wasWritten = (context: IExecuteFunctions, tool: Tool, source = ''): boolean =>
	Boolean(tool.currentRevisionId) && recordOf(context)[keyOf(tool)] === proofOf(tool, source);

export function noteWritten(context: IExecuteFunctions, tool: Tool, source: string): void {
	if (!wasWritten(context, tool, source)) recordOf(context)[keyOf(tool)] = proofOf(tool, source);
}

export function noteDeleted(context: IExecuteFunctions, tool: Pick<Tool, 'id'>): void {
	delete recordOf(context)[keyOf(tool)];
}
