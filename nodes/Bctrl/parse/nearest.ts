/** Only this much of a name counts for its distance, which takes time by the product of two lengths. */
const COMPARED_LENGTH = 64;

/** The candidates, in the order of how little their names differ from what was typed. */
export function nearestFirst<T>(
	typed: string,
	candidates: T[],
	nameOf: (candidate: T) => string,
): T[] {
	const start = (name: string): string => bare(name.slice(0, COMPARED_LENGTH));
	return candidates
		.map((candidate) => ({
			candidate,
			edits: editDistance(start(typed), start(nameOf(candidate))),
		}))
		.sort((a, b) => a.edits - b.edits)
		.map(({ candidate }) => candidate);
}

/** Another of the names that differs from this one only in letter case or separators. */
export const otherSpelling = (name: string, names: string[]): string | undefined =>
	names.find((other) => other !== name && bare(other) === bare(name));

/** The same, or else one that differs by a typo. For a hint, and never to decide. */
export const nearlyNamed = (name: string, names: string[]): string | undefined =>
	otherSpelling(name, names) ?? names.find((other) => isTypoOf(bare(name), bare(other)));

const bare = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '');

const isTypoOf = (a: string, b: string): boolean =>
	a.length <= COMPARED_LENGTH && Math.abs(a.length - b.length) <= 1 && editDistance(a, b) === 1;

/** The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
	let beforeLast: number[] = [];
	let last = [...Array(b.length + 1).keys()];
	for (let i = 0; i < a.length; i++) {
		const row = [i + 1];
		for (let j = 0; j < b.length; j++) {
			const edits = Math.min(row[j] + 1, last[j + 1] + 1, last[j] + Number(a[i] !== b[j]));
			const isSwap = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j];
			row.push(isSwap ? Math.min(edits, beforeLast[j - 1] + 1) : edits);
		}
		[beforeLast, last] = [last, row];
	}
	return last[b.length];
}
