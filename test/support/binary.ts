import { Container } from '@n8n/di';
import { BinaryDataService } from 'n8n-core';
import { randomUUID } from 'node:crypto';

import type { Json } from '../../harness/stand-in/state';

const service = (): Json => Container.get(BinaryDataService);

/** Where n8n-core keeps binary data from now on. It starts out in memory. */
export async function useStorage(mode: 'memory' | 'file system'): Promise<void> {
	if (mode === 'memory') service().mode = 'default';
	else await service().init();
}

/** Binary data, as an earlier node gives it. */
export async function stored(bytes: Buffer | string, fileName?: string, mimeType = 'text/plain') {
	const location = { type: 'execution', workflowId: '1', executionId: randomUUID() };
	return await service().store(location, Buffer.from(bytes), { fileName, mimeType, data: '' });
}

export const bytesOf = async (data: Json): Promise<Buffer> => await service().getAsBuffer(data);

export const breakStorage = (message: string) =>
	jest.spyOn(service(), 'store').mockRejectedValue(new Error(message));
