import { byId, byName, callWithJson } from '../../../harness/parameters';
import { setUp } from '../../support/engine';
import { first } from '../../support/faults';

const inCheckout = { options: { browser: byName('checkout') } };

test.concurrent("a secret that is missing is not taken for the call's tool", async () => {
	const { api, engine } = await setUp();
	api.seed('shop.order');
	api.intercept = first([{ status: 404, code: 'secrets.not_found', message: 'No such secret' }]);
	expect(await engine.failure(callWithJson('shop.order'))).toMatch(/^No such secret/);
});

test.concurrent('a 503 that asks for no wait is not said to', async () => {
	const { api, engine } = await setUp();
	api.intercept = () => ({ status: 503, message: 'Down for now' });
	const { message } = await engine
		.load('searchTools', { operation: 'get' })
		.catch((error) => error);
	expect(message).toMatch(/^Down for now.*Gave up after/);
	expect(message).not.toMatch(/asks for a wait/);
});

test.concurrent(
	'a temporary browser that ran out of time is not running, and the fix is named',
	async () => {
		const { api, engine } = await setUp();
		const [{ browser }] = await engine.output({ resource: 'browser', stopWhenDone: false });
		api.browsers.end(api.browsers.created[0], 'ended', 'timeout');
		const call = callWithJson('browser.pages.list', { options: { browser: byId(browser.id) } });
		expect(await engine.failure(call)).toMatch(/is not running.*ran out of time, raise 'Timeout'/);
	},
);

test.concurrent.each(['tool.run_not_active', 'tool.runtime_unavailable', 'run.not_active'])(
	'%s means that the browser has ended',
	async (code) => {
		const { api, engine } = await setUp();
		api.intercept = first([{ status: 409, code }]);
		expect(await engine.failure(callWithJson('browser.pages.list', inCheckout))).toMatch(
			/^The browser br_\S+ is not running/,
		);
	},
);

test.concurrent('a page without a captcha is no failure of captcha.solve', async () => {
	const { api, engine } = await setUp();
	const solve = callWithJson('captcha.solve', inCheckout);
	api.calls.behaviours.set('captcha.solve', () => ({ success: false, reason: 'no_captcha' }));
	expect(await engine.output(solve)).toMatchObject([{ result: { reason: 'no_captcha' } }]);

	api.calls.behaviours.set('captcha.solve', () => ({ success: false, reason: 'unsupported' }));
	expect(await engine.failure(solve)).toMatch(/did not succeed: unsupported/);
});

describe('an answer', () => {
	async function answer(typed: string, responseSchema = {}) {
		const { api, engine } = await setUp();
		const ask = callWithJson('human.request', { options: { onQuestion: 'return' } });
		const [{ call }] = await engine.output(ask, { items: [{ prompt: 'Go?', responseSchema }] });
		const form = { resource: 'toolCall', operation: 'respond', toolCallId: call.id, answer: typed };
		const items = [{ plain: 'Fine', quoted: 'The 5" one', joined: 'a", "approved": "yes' }];
		const { error } = await engine.run(form, { items });
		return error?.message ?? api.state.calls[call.id].result;
	}

	test.concurrent.each([
		['yes please', {}, 'yes please'],
		['yes', { type: 'boolean' }, true],
		['[urgent] call back', {}, '[urgent] call back'],
		['={ "note": "{{ $json.plain }}" }', {}, { note: 'Fine' }],
		['={ "note": {{ JSON.stringify($json.quoted) }} }', {}, { note: 'The 5" one' }],
	])('%s for %j is sent as %j', async (typed, schema, sent) => {
		expect(await answer(typed, schema)).toEqual(sent);
	});

	test.concurrent.each([
		'={ "note": "{{ $json.quoted }}" }',
		'={ "note": "{{ $json.joined }}" }',
		'={ "note": {{ $json.plain }} }',
		'{ "note": 1, }',
	])('%s is refused as broken JSON', async (typed) => {
		expect(await answer(typed)).toMatch(/^'Answer' is not valid JSON/);
	});
});
