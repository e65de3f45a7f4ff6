import { conforms } from './contract';
import type { Json } from './state';

/** What an Agent can see and do during one task. */
export interface Workplace {
	/** The task's input, always as a list of parts. */
	parts: Json[];
	outputSchema: Json;
	/** The tools of the Agent's version. */
	tools: Json[];
	call(tool: Json, input: Json): Promise<Json>;
	ask(summary: string, schema?: Json, kind?: string): Promise<Json>;
	attach(name: string, bytes: Buffer, contentType?: string): void;
}

/** Gives a task's output. To end the task otherwise, throw an error, which may have a `status` and a `code`. */
export type TaskBehaviour = (workplace: Workplace) => Json | Promise<Json>;

const MADE_UP: Json = {
	string: 'Made up',
	number: 1,
	integer: 1,
	boolean: true,
	array: [],
	object: {},
};

/**
 * The stand-in has no model. It calls each custom tool that takes the task's data, and writes a report.
 * An instruction with the word "ask" makes it ask a question first.
 */
export const useTools: TaskBehaviour = async (workplace) => {
	const { parts, outputSchema, tools, call, ask, attach } = workplace;
	const data = parts.find(({ type }) => type === 'json')?.data ?? {};
	const usable = tools.filter(
		({ implementation, inputSchema }) =>
			implementation.type !== 'builtin' && conforms(inputSchema, data),
	);
	// It makes up what the task requires and no tool gives.
	const output = Object.fromEntries(
		(outputSchema?.required ?? []).map((name: string) => [
			name,
			MADE_UP[outputSchema.properties?.[name]?.type] ?? null,
		]),
	);
	const report = [`# ${parts[0].text}`];
	if (/\bask\b/i.test(parts[0].text)) output.answer = await ask('Shall I go on?');
	for (const tool of usable) {
		const result = await call(tool, data);
		Object.assign(output, result);
		report.push(`${tool.name} gave ${JSON.stringify(result)}`);
	}
	attach('report.md', Buffer.from(`${report.join('\n\n')}\n`), 'text/markdown');
	return output;
};
