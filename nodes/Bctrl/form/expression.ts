import { ExpressionParser } from 'n8n-workflow';

import { isDate, isObject } from '../json';
import { flattened } from '../parse/scalars';
import { Problem } from '../problem';
import { BUILDS_OBJECT, nearMiss, noValue, type Evaluate } from './slips';

const IS_ONE_PART = /^\{\{[^{}\\]*\}\}$/;
const STARTS_AS_JSON = /^\s*[{[][\s{[]*"/;
const HAS_FALLBACK = /\?\?|\|\|/;
const UNESCAPED_QUOTE = /(?<!\\)"/g;

/** An expression's value. Among other text, n8n would leave a hole for a {{ }} that gives none. */
export function valueOf(expression: string, evaluate: Evaluate): unknown {
	if (IS_ONE_PART.test(expression)) return evaluatePart(expression, evaluate);
	const parts = ExpressionParser.splitExpression(expression)
		.filter(({ type, text }) => type === 'code' || text !== '')
		.map((part) => {
			const written = ExpressionParser.joinExpression([part]);
			const isCode = part.type === 'code';
			return { written, isCode, value: isCode ? evaluatePart(written, evaluate) : written };
		});
	const [only, ...others] = parts.filter(({ written }) => written.trim() !== '');
	if (only?.isCode && others.length === 0 && (parts.length === 1 || isNothing(only.value))) {
		return only.value;
	}

	const isJson = STARTS_AS_JSON.test(expression);
	let quotes = 0;
	for (const { written, isCode, value } of parts) {
		if (isCode) assertFitsInText(written, value, evaluate);
		const count = isJson ? (String(value).match(UNESCAPED_QUOTE)?.length ?? 0) : 0;
		if (!isCode) quotes += count;
		else if (quotes % 2 === 1 && count > 0) throw endsJsonText(written);
	}
	// n8n has its own ways with dates, backslashes and this word.
	const isPlain = parts.every(({ written, isCode, value }) =>
		isCode ? typeof value !== 'object' : !/\\|constructor/.test(written),
	);
	return isPlain ? parts.map(({ value }) => value).join('') : evaluate(expression);
}

const isNothing = (value: unknown): boolean => value === undefined || value === null;

function evaluatePart(code: string, evaluate: Evaluate): unknown {
	const value = evaluate(code);
	// As 'Refund ' + $json.ordr gives.
	const hasHole = typeof value === 'string' && value.includes('undefined');
	const buildsJson = BUILDS_OBJECT.test(code) || code.includes('stringify(');
	const mayHideHole = buildsJson && !HAS_FALLBACK.test(code);
	if ((hasHole || mayHideHole) && nearMiss(code, evaluate)) throw noValue(code, evaluate);
	return value;
}

function assertFitsInText(code: string, value: unknown, evaluate: Evaluate): void {
	if (isNothing(value) || Number.isNaN(value)) throw noValue(code, evaluate);
	if ([value].flat(Infinity).some((each) => isObject(each) && !isDate(each))) throw flattened();
}

const endsJsonText = (code: string): Problem =>
	new Problem(
		`is not valid JSON, as ${code} gives text with a quote in it`,
		'Write each value that comes from an item as {{ JSON.stringify($json.note) }}, with no quotes around it',
	);
