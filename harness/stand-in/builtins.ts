import type { Version } from './contract';
import { timestamps } from './state';

const text = (description: string) => ({ type: 'string', description });
const takes = (properties: object, ...required: string[]) => ({
	type: 'object',
	properties,
	required,
});

/** A sample of BCTRL's built-in tools. Their field names are BCTRL's; the wording is ours. */
const BUILTINS = {
	'browser.pages.activate': takes({ pageId: text('The page') }, 'pageId'),
	'browser.pages.close': takes({ pageId: text('The page') }, 'pageId'),
	'browser.pages.get': takes({ pageId: text('The page') }, 'pageId'),
	'browser.pages.list': takes({}),
	'browser.pages.open': takes({ url: text('The address') }),
	'browser.setInputFiles': takes(
		{ selector: text('The file input'), fileIds: { type: 'array', items: { type: 'string' } } },
		'selector',
		'fileIds',
	),
	'captcha.solve': takes({ pageId: text('The page') }),
	'computer.use': takes(
		{ action: { type: 'string', enum: ['screenshot', 'left_click', 'type', 'key', 'scroll'] } },
		'action',
	),
	'human.request': takes(
		{
			prompt: text('The question to ask'),
			responseSchema: { type: 'object', description: 'What the answer must look like' },
			expiresInSeconds: { type: 'integer' },
		},
		'prompt',
	),
	'stagehand.act': takes(
		{ instruction: text('What to do'), pageId: text('The page'), timeoutMs: { type: 'integer' } },
		'instruction',
	),
	'stagehand.extract': takes(
		{ instruction: text('What to read'), schema: { type: 'object' }, pageId: text('The page') },
		'instruction',
	),
};

export const builtinTools = (version: Version) =>
	Object.entries(BUILTINS).map(([name, inputSchema]) => ({
		id: name,
		name,
		description: `The built-in ${name}`,
		spaceId: null,
		currentRevisionId: null,
		implementation: { type: 'builtin', name },
		inputSchema,
		outputSchema: {},
		runtimeTypes: name === 'human.request' ? [] : ['browser'],
		...(version === 'unversioned' ? { modes: ['async'] } : { object: 'tool', ...timestamps() }),
	}));
