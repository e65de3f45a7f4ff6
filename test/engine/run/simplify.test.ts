import { isObject } from '../../../nodes/Bctrl/json';
import { OPERATIONS, setUpFor } from '../../support/samples';

const MOST_FIELDS = 10;

const names = [...OPERATIONS.keys()].filter(
	(name) => !/^tool\.(get|sync|export|delete)/.test(name),
);

test.concurrent.each(names)('under Simplify, %s gives no object of many fields', async (name) => {
	const { engine, forms, files } = await setUpFor(name);
	const [form] = forms;
	const options = { ...form.options, simplify: true };
	const output = await engine.output({ ...form, options }, { binary: [files] });
	const objects = output.flatMap((json) => [json, ...Object.values(json).filter(isObject)]);
	expect(objects.filter((each) => Object.keys(each).length > MOST_FIELDS)).toEqual([]);
});

test.concurrent('Simplify is off at first, and keeps the result and its files', async () => {
	const { engine, forms } = await setUpFor('task.run');
	const [whole] = await engine.output(forms[0]);
	const [simple] = await engine.output({ ...forms[0], options: { simplify: true } });
	expect(Object.keys(whole.task).length).toBeGreaterThan(MOST_FIELDS);
	expect(simple).toEqual({
		...whole,
		task: {
			id: expect.any(String),
			status: 'succeeded',
			conversationId: expect.any(String),
			artifacts: [],
		},
	});

	const download = await setUpFor('file.download');
	const { items } = await download.engine.run({
		...download.forms[0],
		options: { simplify: true },
	});
	expect(items[0].binary.data.fileName).toBe('a.txt');
});
