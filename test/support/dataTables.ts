import { example } from '../../harness/examples';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';

export type DataTable = Awaited<ReturnType<typeof dataTable>>;

/** One of n8n's Data Tables, edited as the editor does it. */
async function dataTable({ editor }: TestN8n, name: string) {
	const project = await editor.request('GET', '/projects/personal');
	const root = `/projects/${project.id}/data-tables`;
	const { id } = (await editor.request('GET', root)).data.find((each) => each.name === name);
	const filterOf = (where: Json) => ({
		type: 'and',
		filters: Object.entries(where).map(([columnName, value]) => ({
			columnName,
			condition: 'eq',
			value,
		})),
	});
	return {
		rows: async (): Promise<Json[]> =>
			(await editor.request('GET', `${root}/${id}/rows?take=100`)).data,
		add: async (row: Json) =>
			await editor.request('POST', `${root}/${id}/insert`, { data: [row], returnType: 'count' }),
		edit: async (where: Json, data: Json) =>
			await editor.request('PATCH', `${root}/${id}/rows`, { filter: filterOf(where), data }),
	};
}

/** Runs the example that makes them. */
export async function sampleTables(n8n: TestN8n) {
	const { error } = await n8n.run(example('sample-tables'));
	if (error) throw new Error(error.message);
	return {
		customers: await dataTable(n8n, 'customers'),
		tools: await dataTable(n8n, 'customer_tools'),
	};
}
