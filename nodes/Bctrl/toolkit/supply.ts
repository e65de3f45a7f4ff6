import type { ISupplyDataFunctions } from 'n8n-workflow';

import { itemValues } from '../form/nodeValues';
import { hashOf } from '../json';
import { oncePerObject } from '../memo';
import { adding, Problem } from '../problem';
import { existingBrowser, locateBrowser } from '../resources/browser/locator';
import { assertSameForAllItems } from '../run/agentChecks';
import { agentItemCount } from '../run/asker';
import { itemClients } from '../run/clients';
import { perExecution } from '../run/execution';
import { runningNodeOf } from '../run/internals';
import { inOrder } from '../run/order';
import { readToolkitOptions } from './form';
import { readOffers, type Offer } from './offers';

const ITEMS_AT_ONCE = 16;

const supplied = perExecution(() => new Map<string, Offer[]>());

/** Once for each run of an agent, though it asks for each item and on every turn. */
export async function offersForAgent(context: ISupplyDataFunctions): Promise<Offer[]> {
	const run = `${context.getNode().name}/${runningNodeOf(context).node.name}/${context.getWorkflowDataProxy(0).$runIndex}`;
	const offers = supplied(context).get(run) ?? (await checkAllItems(context));
	supplied(context).set(run, offers);
	return offers;
}

/** All that a model sees of them. */
const looksOf = oncePerObject((offers: Offer[]) =>
	hashOf(offers.map(({ name, description, schema }) => [name, description, schema])),
);

/** A mistake in the node, for any item, is for the workflow's owner to see, and not for the model. */
async function checkAllItems(context: ISupplyDataFunctions): Promise<Offer[]> {
	const count = agentItemCount(context);
	const clientOf = await itemClients(context, count);
	await assertSameForAllItems(context);
	const valuesOf = itemValues(context);
	const offers: Offer[][] = [];

	async function check(index: number): Promise<void> {
		const [values, client] = [valuesOf(index), clientOf(index)];
		const { browser } = readToolkitOptions(values);
		offers[index] = await readOffers({ context, client }, values);
		if (browser) await existingBrowser(client, await locateBrowser(browser, values, client));
	}
	await inOrder([...Array(count).keys()], ITEMS_AT_ONCE, async (index) => {
		await check(index).catch(adding(count > 1 && `This is for item ${index}`));
	});

	const odd = offers.findIndex(
		(each) => each !== offers[0] && looksOf(each) !== looksOf(offers[0]),
	);
	if (odd < 0) return offers[0];
	throw new Problem(
		`Item ${odd} has other tools than item 0, and an agent offers all its items the tools of the first`,
		'Give the agent one item at a time, with Loop Over Items',
	);
}
