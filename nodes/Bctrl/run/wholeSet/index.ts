// Whatever removes what its input lacks takes that input as the whole set. These checks catch a part.
import type { Field } from '../../form/values';
import { isBlank, quote, text } from '../../parse/scalars';
import { Problem, unlessThrown } from '../../problem';
import { nodesBefore, runsOf } from '../earlierNodes';
import type { Item, Run } from '../operation';
import type { Progress } from '../progress';
import { droppedItems } from './droppedItems';
import { otherRun, partInLoop } from './otherRuns';
import { oldItems, onlyPart } from './refusals';

export const WHOLE_SET_ADVICE =
	"Give this node all of them in one run: turn on 'Return All' where they are read, and join several sources with Merge.";

/**
 * Why the node's input may not be the whole set, if so. Comes before any write.
 * @param scope The fields that say which set it is. With an expression there, each run may have its own.
 */
export function partOfSet(run: Run, scope: Field[]): Problem | undefined {
	const { notes }: Progress<{ wasPart: boolean }> = run.record.of('wholeSet');
	const part = blankScope(run, scope) ?? causeOfPart(run, scope);
	if (part) notes.wasPart = true;
	return part ?? (notes.wasPart ? oldItems() : undefined);
}

/** A blank cell would choose the default Space, or all that lies under the rest of a namespace. */
function blankScope({ items }: Run, scope: Field[]): Problem | undefined {
	for (const field of scope.filter((each) => items[0].values.isDynamic(each))) {
		const isCutShort = (value: unknown): boolean =>
			isBlank(value) || (field.name === 'namespace' && /\.\s*$/.test(String(value)));
		const item = items.find(({ values }) => unlessThrown(() => values.read(field, isCutShort)));
		if (!item) continue;
		return new Problem(
			`'${field.displayName}' is empty or cut short for item ${item.index}, so other tools than its own would be removed`,
			'Fill in the cell that its expression reads',
		);
	}
	return undefined;
}

function causeOfPart({ context, items }: Run, scope: Field[]): Problem | undefined {
	const node = context.getNode();
	if (node.executeOnce && (context.getExecuteData().data.main[0]?.length ?? 0) > 1) {
		return onlyPart(
			`${quote(node.name)} takes only its first item`,
			"In its settings, turn off 'Execute Once'",
		);
	}
	const [{ values }] = items;
	const expressions = scope
		.filter((field) => values.isDynamic(field))
		.map((field) => values.written(field));
	const earlier = nodesBefore(context)
		.filter(({ name }) => name !== node.name)
		.map((each) => ({ ...each, runs: runsOf(context, each.name) }));
	const setOf = (item: Item): string =>
		JSON.stringify(
			unlessThrown(() => [
				item.client.account,
				...scope.map((field) => item.values.optional(field, text)),
			]),
		);
	const hasSeveralForOneSet = (): boolean => new Set(items.map(setOf)).size < items.length;
	const runs = new Map(earlier.map(({ name, runs }) => [name, runs]));
	return (
		partInLoop(context, runs, expressions.join('')) ??
		(expressions.length === 0 ? otherRun(context, runs) : undefined) ??
		droppedItems(context, earlier, hasSeveralForOneSet)
	);
}
