import { Editor } from '../../harness/n8n/browser';
import { LOGIN, type TestN8n } from '../../harness/testN8n';

/** Keeps the editor open around the tests of a file or a group. n8n must have started first. */
export function useEditor(n8n: TestN8n): Editor {
	const editor = new Editor();
	beforeAll(async () => await editor.open(n8n.editor.url, LOGIN));
	afterAll(async () => await editor.close());
	return editor;
}
