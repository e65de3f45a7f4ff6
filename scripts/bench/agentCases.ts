import { randomBytes } from 'node:crypto';

import { byId, byName, named } from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import { node } from '../../harness/workflows';
import { send, space, type Case } from './cases';

const KB = 1000;
const MB = 1000 * KB;

const AGENT = '/v1/agents/bench';

/** An update must repeat the Agent's settings, as it may not keep them. */
const giveWithHttp = (tools: string) => [
	{ url: AGENT },
	send(
		'PATCH',
		AGENT,
		`={{ { ...$json.version.removeField('id').removeField('object').removeField('agentId').removeField('version').removeField('createdAt'), tools: $json.version.tools.concat(${tools}) } }}`,
	),
	send('POST', `${AGENT}/versions/{{ $json.latestVersion }}/promote`, '={{ "{}" }}'),
];

const setTools: Case = {
	name: 'Give 100 tools to an Agent, against a loop over the tools',
	prepare(api) {
		api.agents.create('bench', api.space());
		return space(100, 100)(api);
	},
	ours: {
		resource: 'agent',
		operation: 'setTools',
		agent: byName('bench'),
		tools: '={{ $json.name }}',
	},
	http: giveWithHttp("$('Loop').item.json.name"),
	httpLoops: true,
	isDone(api, side) {
		const [{ agent }] = Object.values(api.state.agents);
		return agent.version.tools.length === 100 && (side === 'http' || agent.latestVersion === 2);
	},
	outputs: 1,
	pairs: 1,
};

const setToolsAtOnce: Case = {
	...setTools,
	name: 'Give 100 tools to an Agent, against one unchecked update with all of them',
	prepare: (api, side) => [{ name: setTools.prepare(api, side).map(({ name }) => name) }],
	http: giveWithHttp("$('Items').item.json.name"),
	httpLoops: false,
	pairs: 9,
};

export const files = (count: number, size: number) => (api: StandIn) => {
	const bytes = Buffer.alloc(size, randomBytes(KB));
	return named(count).map(({ name }) => api.files.add({ filename: name, bytes }, api.space()));
};

const download = { resource: 'file', operation: 'download', fileId: byId('={{ $json.id }}') };

const httpDownload = {
	url: '/v1/files/{{ $json.id }}/content',
	options: { response: { response: { responseFormat: 'file' } } },
};

const downloads = (label: string, count: number, size: number): Case => ({
	name: `Download ${label}`,
	prepare: files(count, size),
	ours: download,
	// The content comes without the file's name and type.
	http: [{ url: '/v1/files/{{ $json.id }}' }, httpDownload],
});

const uploads = (label: string, count: number, size: number): Case => ({
	name: `Upload ${label}`,
	prepare: files(count, size),
	before: node('File', 'bctrl', download),
	ours: { resource: 'file', operation: 'upload' },
	http: [
		{
			method: 'POST',
			url: '/v1/files',
			sendBody: true,
			contentType: 'multipart-form-data',
			bodyParameters: {
				parameters: [
					{ name: 'path', value: '=copies/{{ $json.file.id }}' },
					{ parameterType: 'formBinaryData', name: 'file', inputDataFieldName: 'data' },
				],
			},
		},
	],
	isDone: (api) =>
		Object.values(api.state.files).filter(({ bytes }) => bytes.length === size).length ===
		2 * count,
	pairs: 9,
});

export const agentCases: Case[] = [
	setTools,
	setToolsAtOnce,
	// What 200 MB add to n8n's memory is the difference between these two.
	{ ...downloads('1 file of 1 kB', 1, KB), showsMemory: true },
	{ ...downloads('1 file of 200 MB', 1, 200 * MB), showsMemory: true },
	{
		...downloads('1 file of 200 MB, against its bytes alone', 1, 200 * MB),
		http: [httpDownload],
		pairs: 9,
	},
	downloads('100 files of 100 kB', 100, 100 * KB),
	uploads('1 file of 40 MB', 1, 40 * MB),
	uploads('100 files of 100 kB', 100, 100 * KB),
];
