// What bounds a removal across the runs and the retries of a node.
import type { IExecuteFunctions } from 'n8n-workflow';

import { Problem } from '../problem';

/** The IDs that the node's runs in this execution have removed under an allowance, by where. */
export const removedSoFar = (context: IExecuteFunctions): Record<string, string[]> =>
	(context.getContext('node').removed ??= {});

export const notFirstPlanned = (what: string): Problem =>
	new Problem(
		`The removal of ${what} is not as this execution first planned it`,
		'Someone has changed it, or this is a retry, which removes only what its first try planned. Start a new execution',
	);
