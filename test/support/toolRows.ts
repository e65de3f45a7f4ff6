import { HOOK_URL } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { setUp, type Engine } from './engine';

export const NO_FIELDS = { type: 'object', properties: {} };

export const rows = (...names: string[]) => names.map((name) => ({ name, url: HOOK_URL }));

export const namesIn = (api): string[] =>
	Object.values<Json>(api.state.tools)
		.map(({ tool }) => tool.name)
		.sort();

export const planOf = (output: Json[]): string[] =>
	output.map(({ action, name, error }) => error ?? `${action} ${name}`);

/** A stand-in whose tools are just what `rows` defines. */
export async function withTools(...names: string[]) {
	const { api, engine } = await setUp();
	const tools = names.map((name) => api.seed(name, { inputSchema: NO_FIELDS }));
	const edit = (name: string) => {
		const [stored] = api.stored(name);
		const { currentRevisionId } = stored.tool;
		api.tools.update(stored, { currentRevisionId, outputSchema: {} });
	};
	return { api, engine, tools, edit };
}

/** A Sync's form with the approval of its own dry run. */
export async function approved(engine: Engine, form: Json, items: Json[]): Promise<Json> {
	const [{ planId }] = await engine.output({ ...form, dryRun: true }, { items });
	return { ...form, options: { ...form.options, approvedPlan: planId } };
}
