import { quote } from '../../parse/scalars';
import { isMissing, Problem } from '../../problem';
import type { Reference } from '../../run/reference';
import { noSuchBrowser } from '../browser/routes';
import { noSuchTool } from '../tool/reader';
import type { Tool } from '../tool/types';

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

const isBrowserMissing = (error: unknown): boolean =>
	isMissing(error) && /^(runtime|browser)\./.test(error.facts.code ?? '');

const isBrowserIdle = (error: unknown): boolean =>
	/^(browser.not_running|runtime.not_active)$/.test(Problem.from(error).facts.code ?? '');

/** BCTRL refused a call, as its browser is deleted or stopped. */
export const isBrowserGone = (error: unknown): boolean =>
	!Problem.from(error).facts.callId && (isBrowserMissing(error) || isBrowserIdle(error));

/** For `.catch` on the start of a call. */
export const explainRefusal =
	(tool: Reference, runtimeId?: string) =>
	(error: unknown): never => {
		const problem = Problem.from(error);
		const { code } = problem.facts;
		if (code === 'idempotency.mismatch') {
			throw problem.with('Another retry of this execution has made this call. Look at that one');
		}
		if (runtimeId && isBrowserMissing(problem)) return noSuchBrowser(runtimeId)(problem);
		if (isBrowserIdle(problem)) {
			const message = `The browser ${runtimeId} is not running`;
			throw problem.reworded(message, 'Start it first, with Browser > Start');
		}
		if (code !== 'runtime.required' && !isMissing(problem)) throw problem;
		const { message, hint } = code === 'runtime.required' ? noBrowser(tool) : noSuchTool(tool);
		throw problem.reworded(message, hint);
	};
