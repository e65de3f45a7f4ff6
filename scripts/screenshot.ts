// Makes the README's picture: the example that runs an Agent, after a run, in the real editor.
import path from 'node:path';

import { example } from '../harness/examples';
import { Editor } from '../harness/n8n/browser';
import { ROOT } from '../harness/n8n/cache';
import { LOGIN, TestN8n } from '../harness/testN8n';

type Box = Record<'x' | 'y' | 'width' | 'height', number>;

/** With room for the labels under the nodes. */
function around(boxes: Box[]): Box {
	const [x, y] = (['x', 'y'] as const).map(
		(side) => Math.min(...boxes.map((box) => box[side])) - 30,
	);
	const right = Math.max(...boxes.map((box) => box.x + box.width));
	const bottom = Math.max(...boxes.map((box) => box.y + box.height));
	return { x, y, width: right - x + 90, height: bottom - y + 80 };
}

async function main(): Promise<void> {
	const n8n = await new TestN8n().start();
	const editor = await new Editor().open(n8n.editor.url, LOGIN);
	try {
		await n8n.publish(example('serve-a-workflow'));
		n8n.api.agents.create('assistant', n8n.api.space());
		await editor.page.setViewportSize({ width: 1500, height: 900 });
		await editor.openWorkflow(await n8n.add(example('run-an-agent')));
		await editor.find('execute-workflow-button').click();
		const toast = editor.page.locator('.el-notification');
		await toast.getByText('Workflow executed successfully').waitFor();
		await toast.waitFor({ state: 'hidden' });
		await editor.find('zoom-to-fit').click();
		const nodes = await editor.find('canvas-node').or(editor.find('sticky')).all();
		const clip = around(await Promise.all(nodes.map(async (each) => (await each.boundingBox())!)));
		const style = '[data-test-id^=execute-workflow-button] { visibility: hidden }';
		await editor.page.screenshot({ path: path.join(ROOT, 'docs/workflow.png'), clip, style });
	} finally {
		await editor.close();
		await n8n.stop();
	}
}

void main();
