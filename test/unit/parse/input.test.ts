import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { DateTime } from 'luxon';

import { sameJson } from '../../../nodes/Bctrl/json';
import { parseKeepingDigits } from '../../../nodes/Bctrl/longNumbers';
import { exactJson, json, jsonObject } from '../../../nodes/Bctrl/parse/jsonText';
import { flag, setOf, text, trimmed, upTo, wholeNumber } from '../../../nodes/Bctrl/parse/scalars';
import { httpUrl } from '../../../nodes/Bctrl/parse/urls';
import { toolName } from '../../../nodes/Bctrl/resources/tool/definition/settings';
import { refusal } from '../../support/refusal';

fc.configureGlobal({ seed: 3 });

describe('JSON', () => {
	test('gives the same value however it was pasted', () => {
		const wrappers = fc.constantFrom(
			(body) => body,
			(body) => `\uFEFF${body}\r\n`,
			(body) => `\`\`\`json\n${body}\n\`\`\``,
			(body) => ` \`\`\`\r\n${body}\r\n\`\`\`\n`,
			(body) => `\`\`\`javascript\n${body}\n\`\`\``,
			(body) => `\`\`\`${body}\`\`\``,
			(body) => `\`\`\`${body}\n\`\`\``,
		);
		fc.assert(
			fc.property(fc.jsonValue({ stringUnit: 'binary' }), wrappers, (value, wrap) => {
				const clean = JSON.stringify(value);
				expect(JSON.stringify(json(wrap(JSON.stringify(value, null, 2))))).toBe(clean);
			}),
			{ numRuns: 500 },
		);
	});

	test('leaves a fence inside a string alone', () => {
		expect(json('{"a": "```js\\n1\\n```"}')).toEqual({ a: '```js\n1\n```' });
	});

	test.each([
		['{“a”: 1}', /straight double quotes/],
		['{"a": 1 // one\n}', /position \d+.*comments/],
		['{"a": {{ $json.a }} }', /Fixed to Expression/],
		['{"a": [object Object]}', /is not valid JSON/],
		['name: crm.lookup', /is not valid JSON/],
		['{"a": 1e999}', /holds Infinity/],
		['"{}"', /must be a JSON object, but is of type string/],
		[`${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`, /more than 200 levels/],
	])('names the cause: case %#', (value, expected) => {
		expect(refusal(jsonObject, value)).toMatch(expected);
	});

	test('refuses a number that would be rounded, and no other', () => {
		expect(refusal(exactJson, '{"id": 1234567890123456789}')).toMatch(/too long to send exactly/);
		const fine = '["1234567890123456789", 9007199254740991, 0.12345678901234567890]';
		expect(exactJson(fine)).toEqual(JSON.parse(fine));
	});

	test.each([
		'{"id": -1234567890123456789.0}',
		'[1000000000000000000000001]',
		{ id: [Number('1234567890123456789')] },
		Number('9400111899223197428490'),
	])('%j has lost digits', (value) => {
		expect(refusal(exactJson, value)).toMatch(/too long to send exactly/);
	});

	test('takes a long number that is typed exactly, and a huge measurement', () => {
		expect([exactJson('1000000000000000000'), exactJson(6.022e23)]).toEqual([1e18, 6.022e23]);
	});

	test('compares without regard to the order of keys, but with regard to that of entries', () => {
		expect(sameJson({ a: 1, b: { c: [1, 2] } }, { b: { c: [1, 2] }, a: 1 })).toBe(true);
		const different = [
			[
				[1, 2],
				[2, 1],
			],
			[{}, []],
			[{ a: null }, { b: null }],
			[{}, { a: 1 }],
			[0, '0'],
		];
		expect(different.filter(([a, b]) => sameJson(a, b))).toEqual([]);
	});
});

describe('a date', () => {
	test.each([new Date(0), DateTime.fromMillis(0, { zone: 'utc' })])('%s serves as text', (date) => {
		const iso = '1970-01-01T00:00:00.000Z';
		expect([text(date), exactJson({ date })]).toEqual([iso, { date: iso }]);
	});

	test.each([new Date(NaN), DateTime.fromISO('31/02'), 'Invalid DateTime', 'Invalid Date'])(
		'that is invalid is refused: case %#',
		(date) => {
			expect(refusal(text, date)).toMatch(/invalid date/);
			expect(refusal(exactJson, date)).toMatch(/invalid date/);
			expect(refusal(exactJson, { due: [date] })).toMatch(/invalid date/);
			expect(refusal(exactJson, `{ "due": "${date}" }`)).toMatch(/invalid date/);
		},
	);
});

describe('scalars', () => {
	test('a number that may have lost digits is no text', () => {
		expect(refusal(text, Number('1234567890123456789'))).toMatch(/too long to send exactly/);
	});

	test('numbers serve as text, and numeric text as numbers', () => {
		expect([text(0), wholeNumber(1)(' 30000 '), wholeNumber(1)('5.0')]).toEqual(['0', 30000, 5]);
	});

	test.each(['30.000', '30,000', '30s', 1.5, 0, true])('%j is no timeout', (value) => {
		expect(refusal(wholeNumber(1), value)).toMatch(/must be a whole number/);
	});

	test.each([['a', 'b'], 'a, b,', 'a\r\nb', 'a; b', '["a","b","a"]'].map((each) => [each]))(
		'%j is a list',
		(value) => {
			expect(setOf(trimmed)(value)).toEqual(['a', 'b']);
		},
	);

	test('a list of names may mix its separators', () => {
		expect(setOf(trimmed)('crm.find, crm.add; b\r\nc,d;\n')).toEqual([
			'crm.find',
			'crm.add',
			...'bcd',
		]);
	});

	test("a sheet's TRUE and FALSE are flags", () => {
		expect(['TRUE', ' false', 1, 'No'].map(flag)).toEqual([true, false, true, false]);
		expect([['Yes'], []].map(flag)).toEqual([true, false]);
	});

	test('text may mention a flattened object, but not be one', () => {
		expect(text('// prints [object Object]')).toBe('// prints [object Object]');
		expect(refusal(text, '[object Object],[object Object] ')).toMatch(/turned into text/);
	});

	test('length is counted in code points', () => {
		expect(upTo(2, text)('😀😀')).toBe('😀😀');
		expect(refusal(upTo(2, text), 'a😀😀')).toMatch(/longer than 2/);
	});

	test.each([
		[' https://example.com ', 'https://example.com'],
		['https://bücher.example/é?a[]=1|2', 'https://xn--bcher-kva.example/%C3%A9?a%5B%5D=1%7C2'],
		['http://[::1]:8080/x', 'http://[::1]:8080/x'],
	])('%j is the URL %j', (typed, sent) => {
		expect(httpUrl(typed)).toBe(sent);
	});

	test.each(['example.com', 'https:example.com', 'https://a.com/x y', 'https://a.com/{{ id }}'])(
		'%j is no URL',
		(value) => expect(refusal(httpUrl, value)).toMatch(/not an http\(s\) URL/),
	);

	test('a percent sign in a URL must start an escape', () => {
		expect(refusal(httpUrl, 'https://example.com/h?d=50%')).toMatch(/as %25/);
	});

	test("a URL is refused, or sent in a form that the contract's format takes", () => {
		const isUri = addFormats(new Ajv()).compile({ type: 'string', format: 'uri' });
		const piece = fc.constantFrom(..."ab1.:/?#@[]%|^`é_~!$&'*,;=", '%2F', '[::1]', ':80', 'a.com');
		const url = fc
			.tuple(fc.constantFrom('https://', 'HTTP://example.com', 'https://a.com/'), fc.array(piece))
			.map(([start, pieces]) => start + pieces.join(''));
		const sent = fc
			.sample(url, 5000)
			.filter((each) => refusal(httpUrl, each).startsWith('accepted'))
			.map(httpUrl);
		expect(sent.length).toBeGreaterThan(2000);
		expect(sent.filter((each) => !isUri(each))).toEqual([]);
	});

	test('the name that is suggested for any bad one is valid', () => {
		fc.assert(
			fc.property(fc.string({ unit: fc.constantFrom(...'aZ9 ._-é!😀'), maxLength: 40 }), (name) => {
				const suggestion = /Try "(.*)"$/.exec(refusal(toolName, `${name}a!`))?.[1];
				fc.pre(suggestion !== undefined);
				expect(toolName(suggestion)).toBe(suggestion);
			}),
			{ numRuns: 500 },
		);
	});
});

test('a string with 4 million escapes is read, and a long number after it is noticed', () => {
	const note = '\n"\\1234567890123456789'.padStart(4_000_000, '\n\\"\t').concat('\\');
	const text = `{"note":${JSON.stringify(note)},"id":1234567890123456789}`;

	expect(sameJson(parseKeepingDigits(text), { note, id: '1234567890123456789' })).toBe(true);
	expect(refusal(exactJson, text)).toMatch(/too long to send exactly/);
});

test('an object with a field named toString is no yes or no', () => {
	expect(refusal(flag, [{ toString: 1 }])).toMatch(/must be true or false/);
});
