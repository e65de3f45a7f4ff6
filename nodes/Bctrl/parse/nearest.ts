/** A name without letter case and separators. */
export const bare = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '');

/** What is left of two names without the start and the end that they share. */
function differingParts(one: string, other: string): string[] {
	const [a, b] = [bare(one), bare(other)];
	const shorter = Math.min(a.length, b.length);
	let [start, end] = [0, 0];
	while (start < shorter && a[start] === b[start]) start++;
	while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
	return [a, b].map((name) => name.slice(start, name.length - end));
}

/** Another of the names that differs from this one only in letter case or separators. */
export const otherSpelling = (name: string, names: string[]): string | undefined =>
	names.find((other) => other !== name && bare(other) === bare(name));

/** The same, or else one that differs by a letter or a swap of two. For a hint, and never to decide. */
export const nearlyNamed = (name: string, names: string[]): string | undefined =>
	otherSpelling(name, names) ?? names.find((other) => isTypo(differingParts(name, other)));

const isTypo = ([a, b]: string[]): boolean =>
	Math.max(a.length, b.length) === 1 || (a.length === 2 && b === a[1] + a[0]);
