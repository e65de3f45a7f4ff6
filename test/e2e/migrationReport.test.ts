import { example, exampleNames } from '../../harness/examples';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger } from '../../harness/workflows';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

test("n8n's Migration Report finds nothing in the examples that n8n 3 changes", async () => {
	async function findings() {
		const { report } = await n8n.editor.request(
			'POST',
			'/breaking-changes/report/refresh?version=v3',
		);
		return report.workflowResults.map(({ ruleTitle }) => ruleTitle);
	}
	for (const name of exampleNames()) await n8n.add(example(name));
	expect(await findings()).toEqual([]);

	await n8n.add(chain(manualTrigger(), builtIn('Old', 'executeWorkflow', 1.2, { mode: 'each' })));
	expect(await findings()).toEqual([expect.stringContaining('Run once for each item')]);
});
