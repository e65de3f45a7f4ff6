import { isId, type Target } from '../http/request';

/** Works through the jobs in order, `limit` at a time, and through those that share a lane one by one. */
export async function inLanes<T>(
	jobs: T[],
	limit: number,
	laneOf: (job: T) => unknown,
	work: (job: T) => Promise<void>,
): Promise<void> {
	const upcoming = jobs.values();
	const busy = new Map<unknown, T[]>();

	async function worker(): Promise<void> {
		for (const job of upcoming) {
			const lane = laneOf(job);
			if (busy.get(lane)?.push(job)) continue;
			const queue = [job];
			busy.set(lane, queue);
			for (const queued of queue) await work(queued);
			busy.delete(lane);
		}
	}
	await Promise.all(Array.from({ length: Math.min(limit, jobs.length) }, worker));
}

/**
 * Names the lane of each target, so that two which may be one tool share it. An ID and a name cannot
 * be told apart without asking, so a part of the address counts only if all items spell it one way.
 */
export function laneNamer(targets: Target[]): (target: Target) => string {
	const isUniform = (part: (target: Target) => string | undefined): boolean =>
		new Set(targets.map((target) => spelling(part(target)))).size === 1;
	const [bySpace, byTool] = [isUniform(({ space }) => space), isUniform(({ ref }) => ref)];
	return ({ space, ref }) => `${bySpace && space}/${byTool && ref}`;
}

function spelling(ref = 'default'): string {
	if (ref === 'default') return ref;
	return isId(ref) ? 'id' : 'name';
}
