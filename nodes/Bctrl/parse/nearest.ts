/** Only this much of a name counts for its distance, which takes time by the product of two lengths. */
const COMPARED_LENGTH = 64;
const LONGEST_SHORT_NAME = 4;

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

/** Another of the names that differs from this one only in letter case, separators or one typo. */
export function nearlyNamed(name: string, names: string[]): string | undefined {
	const typed = bare(name);
	const others = names.filter((other) => other !== name);
	return (
		others.find((other) => bare(other) === typed) ??
		others.find((other) => isTypoOf(typed, bare(other)))
	);
}

const bare = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '');

function isTypoOf(a: string, b: string): boolean {
	const length = Math.max(a.length, b.length);
	if (length > COMPARED_LENGTH || Math.abs(a.length - b.length) > 1) return false;
	// "phone1" and "phone2" are two fields, and so are "date" and "rate".
	if (a.replace(/\d/g, '') === b.replace(/\d/g, '')) return false;
	const hasSameLetters = [...a].sort().join() === [...b].sort().join();
	return (length > LONGEST_SHORT_NAME || hasSameLetters) && editDistance(a, b) === 1;
}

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
