import { subaccountField } from '../form/picker';
import { objectWith } from '../http/request';
import { Problem, unlessMissing } from '../problem';
import { findIn, idsDone, type Catalog, type Entry, type Form } from './byName';
import { eachItem, type Item, type Operation } from './operation';
import type { Progress } from './progress';
import { isIdOf } from './reference';

type Place = { path: string; space?: string };

interface Delete<T> extends Form {
	verb?: 'Archive';
	/** What the form names, and where. A place without a catalog takes only IDs. */
	read(item: Item): Promise<{ place: Catalog<T> | Place; ref: string }>;
}

export function deleteOperation<T extends Entry>(traits: Delete<T>): Operation {
	const { verb, description, read, ...form } = traits;
	const name = verb ?? 'Delete';
	const value = name.toLowerCase();
	return {
		...form,
		entry: { name, value, action: `${name} ${form.resource}`, description },
		isWithheldFromModel: true,
		plan: eachItem(async (item) => {
			if (item.values.options.written(subaccountField) === '') {
				throw new Problem("The option 'Subaccount' is empty", 'Fill it in, or remove it');
			}
			const { place, ref } = await read(item);
			const listed = 'key' in place ? (await findIn(item.client, place, ref))?.id : ref;
			const removed = item.client.once(idsDone);
			return {
				changes: listed,
				sends: ref,
				async run(progress: Progress<{ id: string }>) {
					// A retry keeps to the first try's, which may be gone or have a namesake by now.
					const id = (progress.notes.id ??= listed);
					if (id && !progress.resultId && !removed.has(id)) {
						const path = `${place.path}/${id}${verb ? '/archive' : ''}`;
						const request = { method: verb ? 'POST' : 'DELETE', path, space: place.space } as const;
						await item.client.write(request, objectWith('id'), progress).catch(unlessMissing);
						removed.add(id);
					}
					const given = verb || isIdOf(ref.split('_')[0], ref) ? ref : null;
					return { json: { [`${value}d`]: Boolean(progress.resultId), id: id ?? given } };
				},
			};
		}),
	};
}
