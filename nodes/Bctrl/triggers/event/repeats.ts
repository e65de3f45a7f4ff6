import type {
	IExecuteFunctions,
	INodeExecutionData,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';

import { toggle } from '../../form/fields';
import { BoundedMap } from '../../memo';
import { showHint } from '../../run/execution';
import { oneAtATime } from '../../run/order';
import { accept, isTest, ownUrl } from '../endpoint';

/** How many of a trigger's latest deliveries are recognized. n8n rewrites the whole list for each one. */
const REMEMBERED = 5000;

export const allowRepeatsField = toggle(
	'Allow Repeats',
	'allowRepeats',
	'Whether to start the workflow again when BCTRL sends the same event again',
);

/** The latest deliveries, to any trigger, that this process has started an execution for. */
const started = new BoundedMap<string, true>(REMEMBERED);

/** Repeats that arrive together are told apart here, as n8n's store has no lock and is out of a webhook's reach. */
export function acceptOnce(context: IWebhookFunctions): IWebhookResponseData {
	// A test gets the same events as the published trigger, and must not use them up.
	if (isTest(context) || context.getNodeParameter('options.allowRepeats', false)) {
		return accept(context);
	}
	const deliveryId = String(context.getHeaderData()['webhook-id']);
	const key = `${ownUrl(context)} ${deliveryId}`;
	if (started.has(key)) return { webhookResponse: { message: 'Already received' } };

	started.set(key, true);
	const response = context.getResponseObject();
	// If n8n could not start the execution, BCTRL's next try must get through.
	response.once('close', () => {
		if (!response.headersSent || response.statusCode !== 200) started.delete(key);
	});
	return accept(context, { deliveryId });
}

/** n8n reads its list and then writes it, so two writes at once would lose an entry. */
const inTurn = oneAtATime();

/** Drops what was started before a restart or by another process, using n8n's store of values already seen. */
export async function dropRepeat(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const [{ deliveryId, ...item }] = context.getInputData();
	if (typeof deliveryId !== 'string') return [item];

	const record = async () =>
		context.helpers.checkProcessedAndRecord([deliveryId], 'node', {
			mode: 'entries',
			maxEntries: REMEMBERED,
		});
	// When two workers both create the list, the second fails and then finds it.
	const recorded = await inTurn(context.getNode().id, async () => record().catch(record));
	if (recorded.new.length > 0) return [item];

	showHint(context, "This event has run before. To run it again, turn on 'Allow Repeats'.");
	return [];
}
