import { locator, picker } from '../../form/picker';
import type { Field } from '../../form/values';
import { objectWith } from '../../http/request';
import { flag, newName, oneOf, text, trimmed, upTo } from '../../parse/scalars';
import { findOrCreate, sharedByItems, type Catalog } from '../../run/byName';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { changeAgent } from './change';
import { hasSettings } from './decision';
import { promoteField, promotionOptions, readPromotion } from './promotion';
import { agentList, type Agent } from './routes';

type Model = { id: string; displayName?: string; status?: string };

const modelField = locator(
	{ displayName: 'Model', name: 'model', required: true },
	'searchModels',
	{ id: 'e.g. provider/model' },
);

export const searchModels = picker({
	list: () => ({ path: '/v1/ai/models', isEntry: objectWith<Model>('id') }),
	row: ({ id, displayName = id, status }) => ({
		name: status ? `${displayName} (${status})` : displayName,
		value: id,
	}),
});

const nameField: Field = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	kind: 'target',
	required: true,
	default: '',
	placeholder: 'e.g. Sales assistant',
	description: 'An Agent of this name is made if the Space has none',
};

const instructionsField: Field = {
	displayName: 'Instructions',
	name: 'instructions',
	type: 'string',
	kind: 'setting',
	typeOptions: { rows: 5 },
	default: '',
	description: 'What the Agent is told in every task. Leave empty to keep what it has.',
};

const requireApprovalField: Field = {
	displayName: 'Require Approval',
	name: 'requireApproval',
	type: 'boolean',
	kind: 'setting',
	default: true,
	description:
		'Whether each later version of the Agent, such as one with new tools, needs approval',
};

const memoryField: Field = {
	displayName: 'Memory',
	name: 'memory',
	type: 'options',
	kind: 'setting',
	default: 'space_notes',
	options: [
		{ name: 'None', value: 'none' },
		{ name: 'Space Notes', value: 'space_notes' },
	],
};

const model = upTo(200, trimmed);
// A spreadsheet gives other line breaks than the editor, which is no reason for a new version.
const instructions = upTo(16_000, (value) => text(value).replaceAll('\r\n', '\n').trim());
const memory = oneOf(['none', 'space_notes']);

export const upsert: Operation = {
	resource: 'agent',
	entry: {
		name: 'Create or Update',
		value: 'upsert',
		action: 'Create or update agent',
		description: 'Create a new record, or update the current one if it already exists (upsert)',
	},
	fields: [nameField, modelField, instructionsField, requireApprovalField, promoteField],
	options: [memoryField, ...promotionOptions],
	plan: eachItem(async (item) => {
		const { values, client } = item;
		const name = values.read(nameField, newName);
		const settings = {
			model: values.read(modelField, model),
			instructions: values.optional(instructionsField, instructions),
			memory: values.options.optional(memoryField, memory),
			requireApprovalForPromotion: values.read(requireApprovalField, flag),
		};
		const wanted = { settings, changes: [], ...readPromotion(item) };
		const space = await readSpace(values, client);
		const agents: Catalog<Agent> = {
			list: agentList(space),
			nameOf: (agent) => agent.spaceId === space && agent.name,
		};
		return {
			...sharedByItems(item, agents, name, wanted),
			sends: [space, name, settings, wanted.promote],
			async run(progress) {
				const request = { body: { name, ...settings } };
				const { found, isNew } = await findOrCreate(client, agents, name, request, progress);
				if (isNew || (hasSettings(found.version, settings) && !progress.hasEffect)) {
					return { json: { action: isNew ? 'created' : 'unchanged', agent: found } };
				}
				return { json: await changeAgent(client, found, wanted, progress) };
			},
		};
	}),
};
