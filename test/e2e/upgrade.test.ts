import { installPackage } from '../../harness/n8n/install';
import { until } from '../../harness/n8n/service';
import { callWithJson } from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import { TestN8n } from '../../harness/testN8n';
import { chain, node, post } from '../../harness/workflows';
import { buildRelease } from '../support/releases';
import { republish, serve, urlOf, withSlowWriter } from '../support/serving';

const FIRST = '0436881';
const LATER = ['5cb0f7c', '9c84e9a'];

describe.each([FIRST, ...LATER])('after an upgrade from %s', (commit) => {
	const isFirst = commit === FIRST;
	const n8n = new TestN8n();
	const ids: Record<string, string> = {};
	let model: Awaited<ReturnType<typeof startScriptedModel>>;
	let writer: ReturnType<typeof withSlowWriter>;
	let replacedUrl: string;

	beforeAll(async () => {
		const { examples, install } = await buildRelease(commit);
		await n8n.start({ install });
		model = await startScriptedModel();

		const openAiApi = await n8n.editor.addCredential('Model', 'openAiApi', {
			apiKey: 'none',
			url: model.url,
		});
		for (const [name, workflow] of examples) {
			for (const each of workflow.nodes)
				if (each.name === 'Model') each.credentials = { openAiApi };
			const isManual = workflow.nodes.some((each) => each.name === 'Start');
			ids[name] = await (isManual ? n8n.add(workflow) : n8n.publish(workflow));
		}

		ids.renamed = await n8n.publish(serve('renamed.tool'));
		replacedUrl = urlOf(n8n, 'renamed.tool');
		// In the first release, renaming the node was the way to replace a token.
		await republish(n8n, ids.renamed, isFirst ? {} : { options: { tokenVersion: 2 } }, 'Renamed');
		writer = withSlowWriter(
			n8n,
			chain(node('Trigger', 'bctrlTrigger', { otherEvents: 'old.event' })),
		);
		ids.events = await n8n.publish(writer.workflow);

		// The later releases also keep the secret in the webhook's name, which must be enough.
		if (!isFirst) await n8n.loseStaticData(ids['answer-a-human-request']);

		installPackage(n8n.userFolder);
		await n8n.restart();
		await until('the webhooks', async () => (await post(replacedUrl, {})).status !== 404);
	}, 300_000);

	afterAll(async () => {
		model?.close();
		await n8n.stop();
	});

	async function outputOf(example: string, lastNode: string) {
		const run = await n8n.editor.finished(await n8n.editor.start(ids[example], 'Start'));
		expect(run.error).toBeUndefined();
		return run.output(lastNode);
	}

	test('saved workflows run with the saved credential', async () => {
		model.script.calls = [{ city: 'Faro', kilograms: 4 }];

		expect(await outputOf('provision-and-read-back', 'Read back')).toHaveLength(3);
		expect(await outputOf('sync-from-a-table', isFirst ? 'Sync' : 'Apply')).toMatchObject(
			Array(isFirst ? 2 : 3).fill({ action: 'created' }),
		);
		expect((await outputOf('ai-agent', 'Agent'))[0].output).toContain('"euros":10');
	});

	if (isFirst) {
		test('the saved copy between Spaces refuses served tools, and runs once it leaves them out', async () => {
			const id = ids['copy-between-spaces'];
			n8n.api.seed('to.copy');
			const { error } = await n8n.editor.finished(await n8n.editor.start(id, 'Start'));
			expect(error.message).toContain('served by n8n');

			await n8n.editor.editWorkflow(id, ({ nodes }) => {
				nodes.find(({ name }) => name === 'Webhook tools').parameters.filters.nameContains =
					'to.copy';
			});
			expect(await outputOf('copy-between-spaces', 'Copy')).toMatchObject([
				{ name: 'to.copy', spaceId: n8n.api.space('staging') },
			]);
		});
	} else {
		test('the saved copy, import, browsers, Agent and toolkit run', async () => {
			n8n.api.seed('to.copy');
			n8n.api.agents.create('assistant', n8n.api.space());
			model.script.calls = [
				['browser_pages_open', { toolInput: { url: 'https://example.com/' } }],
				['stagehand_extract', { toolInput: { instruction: 'The heading' } }],
			];

			expect(await outputOf('copy-between-spaces', 'Copy')).toContainEqual(
				expect.objectContaining({ name: 'to.copy', spaceId: n8n.api.space('staging') }),
			);
			expect(await outputOf('import-definitions', 'Import')).toMatchObject([
				{ name: 'issues.get_issue' },
				{ name: 'issues.add_comment' },
			]);
			expect(await outputOf('read-web-pages', 'Photograph each page')).toHaveLength(2);
			expect(await outputOf('run-an-agent', 'Run')).toMatchObject([
				{ result: { city: 'Porto', euros: 10 } },
			]);
			expect((await outputOf('ai-agent-that-browses', 'Agent'))[0].output).toMatch(
				/The heading.*example.com/,
			);
		});
	}

	if (commit === LATER[1]) {
		test('the saved customers, export and approval run, and the allowance is now 0', async () => {
			// The changelog's step for this example.
			await n8n.editor.editWorkflow(ids['set-up-customers'], ({ nodes }) => {
				const { options } = nodes.find(({ name }) => name === 'Sync').parameters;
				options.ignoreFields = 'changes, tools, added, removed, dryRun';
			});
			expect(await outputOf('set-up-customers', 'Set Tools')).toMatchObject(
				Array(2).fill({ action: 'promoted', added: ['orders.find-order', 'orders.track-parcel'] }),
			);
			expect(await outputOf('set-up-customers', 'Set Tools')).toMatchObject(
				Array(2).fill({ action: 'unchanged' }),
			);
			expect((await outputOf('export-to-a-data-table', 'Add rows')).length).toBeGreaterThan(3);
			expect(await outputOf('approve-each-change', 'Plan')).toHaveLength(2);

			n8n.api.seed('csv-sample.without-row');
			const id = ids['sync-from-a-table'];
			const { error } = await n8n.editor.finished(await n8n.editor.start(id, 'Start'));
			expect(error.message).toMatch(/no row for csv-sample.without-row.*allows 0/);
			await n8n.editor.editWorkflow(id, ({ nodes }) => {
				nodes.find(({ name }) => name === 'Apply').parameters.maxDeletions = 10;
			});
			expect((await outputOf('sync-from-a-table', 'Apply')).at(-1).action).toBe('deleted');
		});
	}

	test('a served tool answers, and keeps its ID and URL through its next republish', async () => {
		const { id, implementation } = n8n.api.stored('shipping.quote')[0].tool;
		const quote = [{ result: { city: 'Lisbon', euros: 7 } }];
		expect(await outputOf('call-a-tool', 'Call')).toMatchObject(quote);

		await republish(n8n, ids['serve-a-workflow'], { description: 'New' }, 'Renamed');
		expect(n8n.api.stored('shipping.quote')).toMatchObject([
			{ tool: { id, description: 'New', implementation } },
		]);
		expect(await outputOf('call-a-tool', 'Call')).toMatchObject(quote);
	});

	test('a token that was replaced stays dead when the node gets its old name back', async () => {
		const url = urlOf(n8n, 'renamed.tool');
		await republish(n8n, ids.renamed, {}, 'Trigger');
		expect([(await post(replacedUrl, {})).status, (await post(url, {})).status]).toEqual([
			401, 200,
		]);
	});

	test('a subscription delivers, and keeps its secret through its next republish', async () => {
		async function answer() {
			const asked = await n8n.runNode(callWithJson('human.request'), [
				{ prompt: 'What is the delivery address?' },
			]);
			const [{ call }] = asked.output('BCTRL');
			return await until('the answer', () => n8n.api.state.calls[call.id].result);
		}
		const subscription = () =>
			Object.values(n8n.api.state.webhooks).filter(({ webhook }) =>
				webhook.events.includes('tool_input.requested'),
			);
		const [{ secrets }] = structuredClone(subscription());
		expect(await answer()).toMatchObject({ city: 'Lisbon' });

		await republish(n8n, ids['answer-a-human-request'], { otherEvents: 'one.more' });
		expect(subscription()).toMatchObject([
			{ secrets, webhook: { events: expect.arrayContaining(['one.more']) } },
		]);
		expect(await answer()).toMatchObject({ city: 'Lisbon' });
	});

	test('one whose next republish is a rename, during a run that writes static data, delivers too', async () => {
		await writer.during(ids.events, async () => await republish(n8n, ids.events, {}, 'Renamed'));
		expect(await n8n.api.events.emit('old.event', {})).toEqual([200]);
	});
});
