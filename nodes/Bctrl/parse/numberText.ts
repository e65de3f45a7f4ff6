import { mayBeRounded, roundedNumbersIn, tooLong } from '../longNumbers';
import { Problem, quote } from '../problem';

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const DECIMAL_COMMA = /^[+-]?\d+,\d+$/;
/** Groups of three, then perhaps decimals after another mark, as in 1,234.5 and 1.234,5. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([,.'’\s])\d{3}(?:\2\d{3}){0,9})(?:(?!\2)[.,](\d+))?$/;
/** Its mark sets off thousands to some, and decimals to others. */
const ONE_MARK = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/**
 * A number as people and spreadsheets write it, or undefined for text that is none.
 * Where decimals are expected, a lone point is a decimal point.
 */
export function numberIn(text: string, takesDecimals: boolean): number | undefined {
	const written = text.trim().replace('−', '-');
	if (ONE_MARK.test(written) && (written.includes(',') || !takesDecimals)) {
		throw new Problem(
			`is ambiguous: the mark in ${quote(written)} may set off thousands or decimals`,
			takesDecimals ? 'Write it with a decimal point, or with no mark' : 'Enter digits only',
		);
	}
	const plain = withoutSeparators(written);
	const number = Number(plain);
	if (!plain || !Number.isFinite(number)) return undefined;
	// A spreadsheet cuts a long ID down to 1.79012E+18.
	const isCut = /e/i.test(plain) && mayBeRounded(number);
	if (isCut || roundedNumbersIn(plain).size > 0) throw tooLong(written);
	return number;
}

/** For text that is about to be split into numbers at its commas. */
export function assertNotOneNumber(text: string, takesDecimals: boolean): void {
	const mayBeOne = GROUPED.test(text) || (takesDecimals && DECIMAL_COMMA.test(text));
	if (!mayBeOne || !text.includes(',')) return;
	throw new Problem(
		`is ambiguous: ${quote(text)} may be one number or several`,
		'Put a comma and a space between numbers, and write each like 1234.5',
	);
}

function withoutSeparators(written: string): string | undefined {
	if (PLAIN.test(written)) return written;
	if (DECIMAL_COMMA.test(written)) return written.replace(',', '.');
	const [, whole, mark, decimals = '0'] = GROUPED.exec(written) ?? [];
	return whole && `${whole.replaceAll(mark, '')}.${decimals}`;
}
