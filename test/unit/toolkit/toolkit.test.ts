import fc from 'fast-check';

import { readArguments } from '../../../nodes/Bctrl/toolkit/arguments';
import { modelNames } from '../../../nodes/Bctrl/toolkit/offers';

describe("a model's names for tools", () => {
	test('have an underscore for each dot', () => {
		expect(modelNames(['crm.find-one', 'a.b', 'a_b'])).toEqual([
			'crm_find-one',
			expect.stringMatching(/^a_b_.{8}$/),
			'a_b',
		]);
	});

	test('are short, unique, and the same in any order', () => {
		const word = fc.constantFrom('a', 'b', 'long'.repeat(20));
		const name = fc.array(fc.tuple(fc.constantFrom('.', '_'), word), {
			minLength: 1,
			maxLength: 3,
		});
		const names = fc.uniqueArray(name.map((parts) => `a${parts.flat().join('')}`));
		fc.assert(
			fc.property(names, (given) => {
				const made = modelNames(given);
				expect(new Set(made).size).toBe(given.length);
				expect(made.filter((each) => !/^[\w-]{1,64}$/.test(each))).toEqual([]);
				expect(modelNames(given.toReversed())).toEqual(made.toReversed());
			}),
			{ seed: 2027 },
		);
	});
});

test("a model's text stays text where the schema takes text", () => {
	const inputSchema = { properties: { note: { type: ['string', 'object'] } } };
	const sent = { note: '{"a":1}' };
	expect(
		readArguments({ toolInput: JSON.stringify(sent) }, { inputSchema } as never).input,
	).toEqual(sent);
});
