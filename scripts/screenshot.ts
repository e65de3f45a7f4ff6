// Makes the README's picture: the Call example after a run, in the real editor.
import path from 'node:path';

import { LOGIN, TestN8n } from '../harness/testN8n';
import { example } from '../harness/examples';
import { Editor } from '../harness/n8n/browser';
import { ROOT } from '../harness/n8n/cache';

async function main(): Promise<void> {
	const n8n = await new TestN8n().start();
	const editor = await Editor.open(n8n.editor.url, LOGIN);
	try {
		await n8n.publish(example('serve-a-workflow'));
		await editor.page.setViewportSize({ width: 1500, height: 900 });
		await editor.openWorkflow(await n8n.add(example('call-a-tool')));
		await editor.openNode('Call');
		await editor.runNode();
		await editor.find('output-panel').getByText('euros').waitFor();
		await editor.page.locator('.el-notification').waitFor({ state: 'hidden' });
		await editor.find('ndv').screenshot({ path: path.join(ROOT, 'docs/editor.png') });
	} finally {
		await editor.close();
		await n8n.stop();
	}
}

void main();
