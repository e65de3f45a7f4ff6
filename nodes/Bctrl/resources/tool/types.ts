import type { JsonObject } from 'n8n-workflow';

import { objectWith } from '../../http/request';

export type Implementation = {
	type: string;
	url?: string;
	timeoutMs?: number;
	authSecret?: string | null;
	authSecretName?: string | null;
};

export type Tool = {
	id: string;
	name: string;
	description: string | null;
	spaceId: string | null;
	currentRevisionId?: string | null;
	implementation?: Implementation;
	/** What the oldest unversioned servers return in place of `implementation`. */
	execution?: Implementation;
	inputSchema: JsonObject;
	outputSchema: JsonObject;
	runtimeTypes?: string[];
	modes?: string[];
	updatedAt?: string;
};

export const isTool = objectWith<Tool>('id', 'name');

export const implementationOf = (tool: Tool): Implementation =>
	tool.implementation ?? tool.execution ?? { type: 'unknown' };

export const isBuiltIn = (tool: Tool): boolean => implementationOf(tool).type === 'builtin';
