import { ExpressionParser } from 'n8n-workflow';

/** Whether one {{ }} among other text gave nothing, which n8n turns into empty text in `result`. */
export function hasGap(
	expression: string,
	result: unknown,
	evaluate: (code: string) => unknown,
): boolean {
	const parts = ExpressionParser.splitExpression(expression.slice(1));
	const textsOf = (kind: string): string[] =>
		parts.filter(({ type }) => type === kind).map(({ text }) => text);
	const codes = textsOf('code');
	const around = textsOf('text').join('');
	// Evaluating again is slow, and a lone {{ }} that adds to the text around it gave something.
	if (codes.length === 1 && (around === '' || String(result).length > around.length)) return false;
	return codes.some((code) => (evaluate(code) ?? null) === null);
}
