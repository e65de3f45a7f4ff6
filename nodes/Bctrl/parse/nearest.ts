/** A name without letter case and separators. */
export const bare = (name: string): string => name.toLowerCase().replace(/[\s_.-]/g, '');

/** How many characters two texts share at their start, and at their end. */
export function sharedEnds(a: string, b: string): [start: number, end: number] {
	const shorter = Math.min(a.length, b.length);
	let [start, end] = [0, 0];
	while (start < shorter && a[start] === b[start]) start++;
	while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
	return [start, end];
}

/** Another of the names that differs from this one only in letter case or separators. */
export const otherSpelling = (name: string, names: string[]): string | undefined =>
	names.find((other) => other !== name && bare(other) === bare(name));

/** The same, or else one that differs by a letter or a swap of two. For a hint, and never to decide. */
export const nearlyNamed = (name: string, names: string[]): string | undefined =>
	otherSpelling(name, names) ?? names.find((other) => isTypo(bare(name), bare(other)));

function isTypo(one: string, other: string): boolean {
	const [start, end] = sharedEnds(one, other);
	const [a, b] = [one, other].map((name) => name.slice(start, name.length - end));
	return Math.max(a.length, b.length) === 1 || (a.length === 2 && b === a[1] + a[0]);
}
