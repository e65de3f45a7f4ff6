import { isDate, isObject } from '../json';
import { nearlyNamed } from '../parse/nearest';
import { quote } from '../parse/scalars';
import { Problem, unlessThrown } from '../problem';

/** Has n8n evaluate an expression, without its leading "=", for one item. */
export type Evaluate = (expression: string) => unknown;

/** An item, this node's or another's, and the path to one of its fields. */
const FIELD_OF_ITEM =
	/(\$json|\$binary|\$(?:\(.+?\)|input)[\w.()]*?\.json)((?:\??\.[\p{L}\p{N}_]+|\[(['"]).*?\3\])+)/gu;

/** Says so if the expression names a field that the item lacks, while it has one of nearly that name. */
export function nearMiss(expression: string, evaluate: Evaluate): string | undefined {
	for (const [, item, path] of expression.matchAll(FIELD_OF_ITEM)) {
		let parent = unlessThrown(() => evaluate(`{{ ${item} }}`));
		for (const [, afterDot, name = afterDot] of path.matchAll(/\.([^.[?]+)|\[.(.*?).\]/g)) {
			if (!isObject(parent)) break;
			const near = !(name in parent) && nearlyNamed(name, Object.keys(parent));
			if (near) return `The item has no field ${quote(name)}, but it has ${quote(near)}`;
			parent = parent[name];
		}
	}
	return undefined;
}

const MAY_BE_MISSING = `Where that may be missing, give empty text in its place, as in {{ $json.note ?? '' }}`;

/** @param mayBeEmpty False for a field such as Space, where empty text would choose something else. */
export function noValue(
	expression: string,
	evaluate: Evaluate,
	mayBeEmpty = true,
	forWhat = '',
): Problem {
	// The editor makes an expression of any text with braces that is pasted into an empty field.
	const hint = expression.includes('$')
		? `Check the spelling and letter case of the field that it names${mayBeEmpty ? `. ${MAY_BE_MISSING}` : ''}`
		: 'If the braces belong to the text, switch the field from Expression to Fixed';
	return new Problem(
		`has an expression that gives no value${forWhat}: ${expression.trim().slice(0, 100)}`,
		nearMiss(expression, evaluate) ?? hint,
	);
}

export const emptyBeside = (filledItem: number): Problem =>
	new Problem(
		`is empty, while item ${filledItem} has one`,
		'Fill it in, or give such items a node of their own',
	);

export const BUILDS_OBJECT = /^\s*\{\{[\s(]*[{[]/;

/** The keys without a value in an object or list that the expression itself builds. JSON would drop them. */
export const holesIn = (expression: string, value: unknown): string[] =>
	BUILDS_OBJECT.test(expression) ? undefinedKeys(value, 3) : [];

function undefinedKeys(value: unknown, depth: number): string[] {
	if (depth === 0 || isDate(value) || !(isObject(value) || Array.isArray(value))) return [];
	return Object.entries(value).flatMap(([key, held]) =>
		held === undefined ? key : undefinedKeys(held, depth - 1),
	);
}
