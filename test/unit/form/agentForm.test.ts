import { extractFromAICalls } from 'n8n-workflow';

import { argumentGuide, forModel, mapperFields } from '../../../nodes/Bctrl/form/mapperFields';

const text = { type: 'string' };

test('each field has a star that makes a typed argument of its own', () => {
	const properties = {
		tags: { type: 'array', items: { type: 'object' }, description: 'The tags' },
		count: { type: 'integer' },
		size: { enum: ['S', 'M'] },
		country: { enum: Array.from({ length: 30 }, (_, at) => `c${at}`) },
		名前: text,
		住所: text,
	};
	expect(
		forModel(mapperFields({ properties })).map(({ displayName, type }) => [displayName, type]),
	).toEqual([
		['tags', 'string'],
		['count', 'number'],
		['size (S, M)', 'string'],
		['country', 'string'],
		['名前', 'string'],
		['#6 住所', 'string'],
	]);
});

test('the guide is one optional argument, and tells only of the fields that the model fills in', () => {
	const description = 'A "code"), as in C:\\ or $fromAI(\'x\')';
	const properties = {
		code: { ...text, description, maxLength: 9 },
		名前: text,
		own: text,
		half: text,
	};
	const written = {
		code: "={{ $fromAI('sku') }}",
		名前: "={{ $fromAI('__') }}",
		own: 'Fixed',
		half: '={{ $fromAI( }}',
	};

	expect(extractFromAICalls(String(argumentGuide({ properties }, written)))).toEqual([
		{
			key: 'about_arguments',
			type: 'string',
			defaultValue: '',
			description: [
				'Leave this out. It tells what the other arguments take:',
				'sku, for code: A "code"), as in C:\\ or fromAI(\'x\') (maxLength: 9)',
				'__, for 名前:',
			].join('\n'),
		},
	]);
	expect(argumentGuide({ properties }, { own: "={{ $fromAI('own') }}" })).toBeUndefined();
});
