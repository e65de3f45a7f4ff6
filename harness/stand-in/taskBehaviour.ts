import { conforms } from './contract';
import type { Json } from './state';

/** What an Agent can see and do during one task. */
export interface Workplace {
	/** The task's input, always as a list of parts. */
	parts: Json[];
	/** The tools of the Agent's version. */
	tools: Json[];
	call(tool: Json, input: Json): Promise<Json>;
	ask(summary: string, schema?: Json, kind?: string): Promise<Json>;
	attach(name: string, bytes: Buffer, contentType?: string): void;
}

/** Gives a task's output. To end the task otherwise, throw an error, which may have a `status` and a `code`. */
export type TaskBehaviour = (workplace: Workplace) => Json | Promise<Json>;

/** The stand-in has no model. It calls each custom tool that takes the task's data, and writes a report. */
export const useTools: TaskBehaviour = async ({ parts, tools, call, attach }) => {
	const data = parts.find(({ type }) => type === 'json')?.data ?? {};
	const usable = tools.filter(
		({ implementation, inputSchema }) =>
			implementation.type !== 'builtin' && conforms(inputSchema, data),
	);
	const output = {};
	const report = [`# ${parts[0].text}`];
	for (const tool of usable) {
		const result = await call(tool, data);
		Object.assign(output, result);
		report.push(`${tool.name} gave ${JSON.stringify(result)}`);
	}
	attach('report.md', Buffer.from(`${report.join('\n\n')}\n`), 'text/markdown');
	return output;
};
