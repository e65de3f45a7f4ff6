import { AssertionError } from 'node:assert';
import { readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT } from '../../harness/n8n/cache';
import type { Account } from './account';
import type { Recorder } from './recorder';

/** Tries the row of docs/inferred.md that has its name. A failed assertion means that the row does not hold. */
export interface Check {
	name: string;
	/** It makes a call, starts a browser or runs a task. */
	costsMoney?: boolean;
	/** BCTRL must be able to reach this machine. */
	needsWebhookUrl?: boolean;
	run(account: Account, recorder: Recorder): Promise<void>;
}

export type Verdict = 'holds' | 'DOES NOT HOLD' | 'could not tell' | 'skipped';

/** Thrown when the account lacks what a check needs. */
export class Skip extends Error {}

/** The assumptions about BCTRL, each with the name of its check if it has one. */
export function assumptions(): Array<{ text: string; check?: string }> {
	const page = readFileSync(path.join(ROOT, 'docs/inferred.md'), 'utf8');
	const rows = page.split('## About n8n')[0].matchAll(/^\| (.+?) \| .+ \| *(?:`([\w-]+)`)? *\|$/gm);
	return [...rows].map(([, text, check]) => ({ text, check }));
}

export async function verdictOf(
	run: () => Promise<void>,
): Promise<{ verdict: Verdict; reason?: string }> {
	try {
		await run();
		return { verdict: 'holds' };
	} catch (error) {
		const reason = (error as Error).message;
		if (error instanceof Skip) return { verdict: 'skipped', reason };
		return {
			verdict: error instanceof AssertionError ? 'DOES NOT HOLD' : 'could not tell',
			reason,
		};
	}
}
