import type { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { objectWith } from '../../http/request';
import type { TriggerContext } from '../../run/internals';
import { ownUrl } from '../endpoint';

export type Subscription = {
	id: string;
	url: string;
	name: string | null;
	events: string[];
	enabled: boolean;
};

export const WEBHOOKS_PATH = '/v1/webhooks';

export const isSubscription = objectWith<Subscription>('id', 'url');

/** BCTRL's event webhooks for the node's URL. */
export async function subscriptionsOf(
	context: TriggerContext,
	client: Client,
): Promise<Subscription[]> {
	requireDated(client.version, 'triggers');
	const own = ownUrl(context);
	const list = { path: WEBHOOKS_PATH, isEntry: isSubscription };
	return collect(client, list, Infinity, ({ url }) => url === own);
}
