// Makes the manual's pictures in the real editor. An argument picks those whose name has it.
import path from 'node:path';

import { example } from '../harness/examples';
import { Editor } from '../harness/n8n/browser';
import { ROOT } from '../harness/n8n/cache';
import { fromItem, HOOK_URL } from '../harness/parameters';
import { LOGIN, TestN8n } from '../harness/testN8n';
import { chain, manualTrigger, node } from '../harness/workflows';

type Box = Record<'x' | 'y' | 'width' | 'height', number>;

/** With room for the labels under the nodes. */
function around(boxes: Box[]): Box {
	const [x, y] = (['x', 'y'] as const).map(
		(side) => Math.min(...boxes.map((box) => box[side])) - 30,
	);
	const right = Math.max(...boxes.map((box) => box.x + box.width));
	const bottom = Math.max(...boxes.map((box) => box.y + box.height));
	return { x, y, width: right - x + 50, height: bottom - y + 80 };
}

/** Each sets the editor up, and gives the part of the page to keep. */
const PICTURES: Record<string, (n8n: TestN8n, editor: Editor) => Promise<Box>> = {
	async workflow(n8n, editor) {
		n8n.api.agents.create('assistant', n8n.api.space());
		await editor.openWorkflow(await n8n.add(example('run-an-agent')));
		await editor.find('execute-workflow-button').click();
		await editor.page.getByText('Workflow executed successfully').waitFor();
		await editor.find('zoom-to-fit').click();
		await editor.page.locator('.el-notification').waitFor({ state: 'hidden' });
		const nodes = await editor.find('canvas-node').or(editor.find('sticky')).all();
		return around(await Promise.all(nodes.map(async (each) => (await each.boundingBox())!)));
	},

	async 'tool-server'(n8n, editor) {
		await editor.openWorkflow(await n8n.add(example('serve-attached-tools')));
		await editor.find('zoom-to-fit').click();
		await editor.page.waitForTimeout(1000);
		const nodes = await editor.find('canvas-node').or(editor.find('sticky')).all();
		return around(await Promise.all(nodes.map(async (each) => (await each.boundingBox())!)));
	},

	async plan(n8n, editor) {
		const row = (name: string, description: string) => ({
			json: { name, description, url: HOOK_URL },
		});
		const inputSchema = { type: 'object', properties: {} };
		for (const name of ['refund', 'invoice', 'fax']) {
			n8n.api.seed(`billing.${name}`, { description: `Sends the ${name}`, inputSchema });
		}
		const Start = [
			row('refund', 'Refunds an order'),
			row('invoice', 'Sends the invoice'),
			row('reminder', 'Sends a reminder'),
		];
		const form = fromItem('sync', { namespace: 'billing', deleteMissing: true, maxDeletions: 1 });
		const workflow = chain(manualTrigger(), node('Plan', 'bctrl', form));
		await editor.openWorkflow(await n8n.add({ ...workflow, pinData: { Start } }));
		await editor.openNode('Plan');
		await editor.runUntil('Dry run: nothing was written');
		return { x: 0, y: 0, width: 1440, height: 800 };
	},

	async call(n8n, editor) {
		await editor.openWorkflow(await n8n.add(example('call-a-tool')));
		await editor.openNode('Call');
		await editor.runUntil('euros');
		return { x: 0, y: 0, width: 1440, height: 800 };
	},
};

async function main(): Promise<void> {
	const n8n = await new TestN8n().start();
	const editor = await new Editor().open(n8n.editor.url, LOGIN);
	const style = '[data-test-id^=execute-workflow-button], .el-notification { visibility: hidden }';
	try {
		await n8n.publish(example('serve-a-workflow'));
		await editor.page.setViewportSize({ width: 1440, height: 800 });
		for (const [name, setUp] of Object.entries(PICTURES)) {
			if (!name.includes(process.argv[2] ?? '')) continue;
			const clip = await setUp(n8n, editor);
			// The button shows its label a moment after the run.
			await editor.page.waitForTimeout(1500);
			await editor.page.screenshot({
				path: path.join(ROOT, `docs/${name}.png`),
				clip,
				style,
				animations: 'disabled',
			});
		}
	} finally {
		await editor.close();
		await n8n.stop();
	}
}

void main();
