// Moves the clock forward whenever everything in the process is waiting for a timer.
// The node, n8n and the stand-in share that clock, so waits keep their length and order, and cost no time.
import { ClientRequest } from 'node:http';
import { performance } from 'node:perf_hooks';
import timerPromises from 'node:timers/promises';

const TICK_MS = 2;

/** So that something outside the process, such as a child, is not overtaken at once. */
const LONGEST_SKIP_MS = 250;

/** Work that Node does on other threads, during which its event loop looks idle. */
const BACKGROUND_WORK = /Req|ConnectWrap|WriteWrap|ShutdownWrap|ProcessWrap/;

const real = { now: Date.now, setTimeout, clearTimeout };
const pending = new Map<NodeJS.Timeout, { dueAt: number; fire(): void }>();
let skippedMs = 0;

const now = () => real.now() + skippedMs;

function clearTimer(timer: NodeJS.Timeout): void {
	pending.delete(timer);
	real.clearTimeout(timer);
}

function setTimer(wake: (...args: unknown[]) => void, ms = 0, ...args: unknown[]) {
	function fire() {
		clearTimer(timer);
		wake(...args);
	}
	const timer = real.setTimeout(fire, ms);
	pending.set(timer, { dueAt: now() + ms, fire });
	return timer;
}

let lastUse = performance.eventLoopUtilization();

function tick(): void {
	const isIdle = performance.eventLoopUtilization(lastUse).utilization < 0.25;
	const timers = [...pending];
	if (isIdle && timers.some(([timer]) => timer.hasRef()) && !hasBackgroundWork()) {
		const gaps = timers.map(([, { dueAt }]) => Math.max(dueAt - now(), 0));
		skippedMs += Math.min(LONGEST_SKIP_MS, ...gaps);
	}
	const due = timers.filter(([, { dueAt }]) => dueAt <= now());
	for (const [timer] of due.sort(([, a], [, b]) => a.dueAt - b.dueAt)) {
		// One by one, so that promises settle between them as they do between real timers.
		setImmediate(() => pending.get(timer)?.fire());
	}
	lastUse = performance.eventLoopUtilization();
}

const hasBackgroundWork = () =>
	process.getActiveResourcesInfo().some((kind) => BACKGROUND_WORK.test(kind));

async function delay(ms?: number, value?: unknown, { ref = true } = {}) {
	return await new Promise((resolve) => {
		const timer = setTimer(resolve, ms, value);
		if (!ref) timer.unref();
	});
}

/** How axios limits the wait for a reply. */
function limitWait(this: ClientRequest, ms: number, onTimeout = () => {}) {
	const timer = setTimer(onTimeout, ms);
	return this.once('response', () => clearTimer(timer)).once('close', () => clearTimer(timer));
}

/** Node's own modules outlive a test file, so they are put back after it. */
function replaceTimerOf(owner: { setTimeout: unknown }, replacement: unknown): void {
	const original = owner.setTimeout;
	owner.setTimeout = replacement;
	afterAll(() => void (owner.setTimeout = original));
}

Date.now = now;
Object.assign(globalThis, { setTimeout: setTimer, clearTimeout: clearTimer });
replaceTimerOf(timerPromises, delay);
replaceTimerOf(ClientRequest.prototype, limitWait);

const ticker = setInterval(tick, TICK_MS).unref();
afterAll(() => clearInterval(ticker));
