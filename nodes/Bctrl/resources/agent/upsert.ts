import { cents, limitField, nameOfNew, readLimit, setting, toggle } from '../../form/fields';
import { locator, picker } from '../../form/picker';
import { objectWith } from '../../http/request';
import { flag, newName, oneOf, text, trimmed, upTo } from '../../parse/scalars';
import { findIn, findOrCreate, sharedByItems, upsertEntry } from '../../run/byName';
import { assertNoDryRunBefore } from '../../run/dryRun';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { toolReader } from '../tool/reader';
import { changeAgent } from './change';
import { dryRunField, promoteField, promotionOptions, readPromotion } from './promotion';
import { agentList } from './routes';

type Model = {
	id: string;
	displayName?: string;
	status?: string;
	managed?: boolean;
	supportsTools?: boolean;
};

const modelField = locator(
	{ displayName: 'Model', name: 'model', required: true },
	'searchModels',
	{ id: 'e.g. provider/model' },
);

export const searchModels = picker({
	isOfOrganization: true,
	list: () => ({ path: '/v1/ai/models', isEntry: objectWith<Model>('id') }),
	row({ id, displayName = id, status, managed, supportsTools }) {
		if (supportsTools === false) return false;
		const notes = [status, managed === false && 'needs your own key'].filter(Boolean).join(', ');
		return { name: notes ? `${displayName} (${notes})` : displayName, value: id };
	},
});

const nameField = nameOfNew(
	'Sales assistant',
	'An Agent of this name is made if the Space has none',
);

const budgetField = limitField(
	'Task Budget',
	'taskBudget',
	'What one task may cost, in US dollars',
);

const instructionsField = setting('Instructions', 'instructions', {
	typeOptions: { rows: 5 },
	description: 'What the Agent is told in every task. Leave empty to keep what it has.',
});

const requireApprovalField = toggle(
	'Require Approval',
	'requireApproval',
	'Whether each later version of the Agent, such as one with new tools, needs approval',
	true,
);

const memoryField = setting('Memory', 'memory', {
	type: 'options',
	default: 'space_notes',
	options: [
		{ name: 'None', value: 'none' },
		{ name: 'Space Notes', value: 'space_notes' },
	],
});

// A spreadsheet gives other line breaks than the editor, which is no reason for a new version.
const instructions = upTo(16_000, (value) => text(value).replaceAll('\r\n', '\n').trim());

const CREATED = { action: 'created', changes: {}, tools: [], added: [], removed: [] };

export const upsert: Operation = {
	resource: 'agent',
	entry: upsertEntry('agent'),
	fields: [nameField, modelField, instructionsField, requireApprovalField, promoteField],
	options: [budgetField, dryRunField, memoryField, ...promotionOptions],
	mayFollowDryRun: true,
	plan: eachItem(async (item) => {
		const { values, client } = item;
		const name = values.read(nameField, newName);
		const settings = {
			model: values.read(modelField, upTo(200, trimmed)),
			instructions: values.optional(instructionsField, instructions),
			memory: values.options.optional(memoryField, oneOf(['none', 'space_notes'])),
			requireApprovalForPromotion: values.read(requireApprovalField, flag),
			// In cents, despite its name.
			scope: readLimit(values, budgetField, cents, 'budgetUsd'),
		};
		const wanted = { settings, changes: [], ...readPromotion(item) };
		const { dryRun } = wanted;
		if (!dryRun) assertNoDryRunBefore(item.context);
		const space = await readSpace(values, client);
		const agents = agentList(space);
		const known = await findIn(client, agents, name);
		for (const ref of known?.version.tools ?? []) toolReader(client).wantRef(space, ref);
		return {
			...sharedByItems(item, agents, name, wanted),
			sends: [space, name, settings, wanted.promote],
			async run(progress) {
				if (dryRun && !known) return { json: { ...CREATED, agent: null, dryRun } };
				const request = { body: { name, ...settings } };
				const { found: agent, isNew } = await findOrCreate(client, agents, name, request, progress);
				if (isNew) return { json: { ...CREATED, agent, dryRun } };
				return { json: await changeAgent(client, agent, wanted, progress) };
			},
		};
	}),
};
