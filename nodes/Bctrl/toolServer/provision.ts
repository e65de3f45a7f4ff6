import { nodeNameToToolName, type IExecuteFunctions, type INodeProperties } from 'n8n-workflow';

import { target } from '../form/fields';
import { subaccountField } from '../form/picker';
import { optionsField, Values, type Field } from '../form/values';
import { requireDated } from '../http/connection';
import { trimmed } from '../parse/scalars';
import { labelled, Problem } from '../problem';
import { promotionOptions, readPromotionOptions } from '../resources/agent/promotion';
import { readSpace, spaceField } from '../resources/space/locator';
import type { Row, RowSet } from '../resources/sync/plan';
import { syncSets } from '../resources/sync/syncSets';
import { description, timeoutMs } from '../resources/tool/definition/fields';
import * as settings from '../resources/tool/definition/settings';
import type { Tool } from '../resources/tool/routes';
import { withoutConflicts } from '../run/conflicts';
import { isRunByEditor, webhookUrlOf } from '../run/internals';
import type { Item, Operation } from '../run/operation';
import { explainAddress } from '../triggers/endpoint';
import { tokenVersionField } from '../triggers/tool/token';
import { attachedNodes, tokenMaker, toolsOf, type AttachedTool, type Target } from './attached';
import { inputSchemaOf } from './inputSchema';

const namespaceField: Field = { ...settings.baseNamespaceField, required: true };

const customerField = target('Customer', 'customer', {
	hint: 'The attached nodes get it as {{ $json.customer }}',
});

const fixedOptions = promotionOptions.map((field) => ({ ...field, noDataExpression: true }));

export const fields: INodeProperties[] = [
	spaceField,
	namespaceField,
	customerField,
	{ ...optionsField, options: [...fixedOptions, subaccountField, timeoutMs, tokenVersionField] },
];

export const provisioning = (context: IExecuteFunctions): Operation => ({
	resource: 'toolServer',
	entry: { name: 'Sync', value: 'sync' },
	fields,
	mayFollowDryRun: isRunByEditor(context),
	async plan(run) {
		const tokenFor = await tokenMaker(context);
		const read = await run.check(run.items, (item) => readSet(item, tokenFor));
		const sets = withoutConflicts(run, read, ({ space, namespace, index }) => ({
			key: `${space}/${namespace}`,
			label: "'Space'",
			cause: 'is the same',
			values: index,
			hint: 'Give the node one item for each Space',
		}));
		const jobs = await syncSets(run, sets, {
			deleteMissing: true,
			maxDeletions: 0,
			toolsInUse: 'release',
			...readPromotionOptions(run.items[0]),
			dryRun: isRunByEditor(context),
		});
		const explain = explainAddress(webhookUrlOf(context));
		return jobs.map((job) => ({ ...job, run: (progress) => job.run(progress).catch(explain) }));
	},
});

async function readSet(item: Item, tokenFor: (target: Target) => string): Promise<RowSet> {
	const { context, index, client, values } = item;
	requireDated(client.version, 'BCTRL Tool Server');
	const namespace = values.read(namespaceField, settings.namespace);
	const space = await readSpace(values, client);
	const customer = { customer: values.optional(customerField, trimmed) ?? '', spaceId: space };
	const address = webhookUrlOf(context);
	const serves = ({ name, implementation }: Tool) =>
		implementation?.url?.split('?')[0] === address && name.lastIndexOf('.') === namespace.length;

	function rowOf(node: string, tool: AttachedTool): Row {
		// n8n's name for a node's one tool has lost any letter beyond a to z.
		const label = tool.name === nodeNameToToolName(node) ? node : tool.name;
		const typed = `${namespace}.${label.replaceAll('.', ' ')}`;
		const target = { node, tool: tool.name, ...customer };
		const definition = labelled(label, (): settings.Definition => ({
			name: settings.toolName(settings.suggestName(typed) ?? typed),
			type: 'webhook',
			url: `${address}?${new URLSearchParams({ token: tokenFor(target), ...target })}`,
			description: new Values({ ...tool }).optional(description, settings.description),
			inputSchema: inputSchemaOf(tool.schema),
			timeoutMs: values.options.optional(timeoutMs, settings.timeoutMs),
		}));
		const ref = definition.name;
		function vet(existing: Tool): void {
			if (serves(existing)) return;
			throw new Problem(
				`'${label}' would be "${ref}", but a tool of that name points elsewhere`,
				'Rename the node. If this server is new or has moved, delete that tool first',
			);
		}
		return { index, client, isInList: true, tool: { space, ref, isName: true }, definition, vet };
	}

	async function readRows(): Promise<Row[]> {
		const rows: Row[] = [];
		const nodeOf = new Map<string, string>();
		for (const node of attachedNodes(context)) {
			for (const tool of await toolsOf(context, node, customer)) {
				const row = rowOf(node, tool);
				const twin = nodeOf.get(row.tool.ref);
				if (twin)
					throw new Problem(`'${twin}' and '${node}' both give "${row.tool.ref}"`, 'Rename one');
				nodeOf.set(row.tool.ref, node);
				rows.push(row);
			}
		}
		return rows;
	}
	return { client, space, namespace, items: [index], serves, readRows };
}
