import { hashOf } from '../json';

/** The longest name that model providers take. */
const LONGEST_NAME = 64;

const withoutDots = (name: string): string => name.replaceAll('.', '_');

/** The names that a model knows these tools by. None depends on the order of the tools. */
export function modelNames(toolNames: string[]): string[] {
	const counts = new Map<string, number>();
	for (const name of toolNames.map(withoutDots)) counts.set(name, (counts.get(name) ?? 0) + 1);

	return toolNames.map((toolName) => {
		const name = withoutDots(toolName);
		// Of "a.b" and "a_b", the second keeps its name.
		const isFree = name === toolName || counts.get(name) === 1;
		if (isFree && name.length <= LONGEST_NAME) return name;
		const ending = `_${hashOf(toolName).slice(0, 8)}`;
		return name.slice(0, LONGEST_NAME - ending.length) + ending;
	});
}
