/** Tells which items were done before a run ended early. */
export function doneNote(done: number[], total: number): string {
	if (total === 1) return '';
	if (done.length === 0) return 'No item was done';
	const ranges: Array<[first: number, last: number]> = [];
	for (const index of done) {
		const range = ranges.at(-1);
		if (range?.[1] === index - 1) range[1] = index;
		else ranges.push([index, index]);
	}
	const list = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`));
	return `Items done: ${list.join(', ')} (${done.length} of ${total}, counting from 0)`;
}
