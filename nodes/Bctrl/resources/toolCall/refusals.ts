import type { Client } from '../../http/client';
import { quote } from '../../parse/scalars';
import { isMissing, Problem } from '../../problem';
import type { Reference } from '../../run/reference';
import { noSuchBrowser, readWithLastRun } from '../browser/routes';
import { noSuchTool } from '../tool/reader';
import type { Tool } from '../tool/types';

const BROWSER_MISSING = /^(runtime|browser)\.not_found$/;
const BROWSER_ENDED =
	/^(browser\.not_running|(runtime|run)\.not_active|tool\.(run_not_active|runtime_unavailable))$/;

export const takesBrowser = ({ runtimeTypes }: Tool): boolean =>
	runtimeTypes?.includes('browser') ?? false;

/** BCTRL's own tests call code.execute with a browser and without. */
export const needsBrowser = (tool: Tool): boolean =>
	takesBrowser(tool) && tool.name !== 'code.execute';

export const noBrowser = ({ ref }: Pick<Reference, 'ref'>): Problem =>
	new Problem(
		`The tool ${quote(ref)} needs a browser, and has none`,
		"Add the option 'Page URL' to open a page in a temporary browser, or the option 'Browser' to use one that is running",
	);

/** A call was refused, or failed, as its browser is deleted or stopped. */
export const isBrowserGone = (error: unknown): boolean =>
	[BROWSER_MISSING, BROWSER_ENDED].some((code) => code.test(Problem.from(error).facts.code ?? ''));

/** For the start of a call. */
export const explainRefusal =
	(tool: Reference, runtimeId?: string) =>
	async (problem: Problem, client: Client): Promise<never> => {
		const { code = '' } = problem.facts;
		if (code === 'idempotency.mismatch') {
			throw problem.with('Another retry of this execution has made this call. Look at that one');
		}
		if (runtimeId && BROWSER_MISSING.test(code)) return noSuchBrowser(runtimeId)(problem);
		if (runtimeId && BROWSER_ENDED.test(code)) {
			const address = { space: tool.space, ref: runtimeId };
			const browser = await readWithLastRun(client, address).catch(() => undefined);
			const reason = browser?.currentRun?.endReason;
			throw problem.reworded(
				`The browser ${runtimeId} is not running${reason ? `, as its last run has ended: ${reason}` : ''}`,
				`If it ran out of time, raise 'Timeout' in Browser > Start, or a saved browser's limit in BCTRL. If this workflow has not started it, put Browser > Start first`,
			);
		}
		if (code !== 'runtime.required' && !isMissing(problem)) throw problem;
		const { message, hint } = code === 'runtime.required' ? noBrowser(tool) : noSuchTool(tool);
		throw problem.reworded(message, hint);
	};
