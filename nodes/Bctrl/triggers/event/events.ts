import { dedupe, type IHookFunctions } from 'n8n-workflow';

import { notice, setting } from '../../form/fields';
import { triggerValues } from '../../form/values';
import { setOf, trimmed } from '../../parse/scalars';
import { Problem } from '../../problem';

/** BCTRL publishes no list for today's API. The first two are from a mock in its current SDK, and the rest from an earlier API. */
const EVENTS = [
	'spending_cap.reached',
	'task.awaiting_input',
	'recording.ready',
	'run.completed',
	'run.failed',
	'run.started',
	'runtime.control.changed',
	'runtime.start_failed',
	'runtime.started',
	'spending_cap.stop_requested',
	'spending_cap.stopped',
	'spending_cap.warning',
	'tool_call.completed',
	'tool_call.failed',
	'tool_input.expired',
	'tool_input.requested',
	'tool_input.responded',
	'turn.completed',
	'turn.failed',
	'view.created',
	'view.revoked',
];

const titleOf = (event: string): string =>
	event.replace(/[._]/g, ' ').replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

const events = setting('Events', 'events', {
	type: 'multiOptions',
	allowArbitraryValues: true,
	default: [],
	hint: "None of these is confirmed for today's BCTRL. Test an event before you rely on it.",
	options: EVENTS.map((value) => ({ name: titleOf(value), value, description: value })),
});

const otherEvents = setting('Other Events', 'otherEvents', {
	description:
		'Comma-separated names that the list lacks, exactly as BCTRL writes them. A misspelled one never fires.',
});

export const ownEventsNotice = notice(
	'notice',
	'A workflow that calls a tool on Tool Call Completed starts itself again without end, and you pay for each call. Filter out its own events.',
);

export const eventFields = [events, otherEvents];

/** BCTRL itself refuses a name of the wrong form. */
export function readEvents(context: IHookFunctions): string[] {
	const values = triggerValues(context);
	const names = eventFields.flatMap((field) => values.optional(field, setOf(trimmed)) ?? []);
	if (names.length > 0) return dedupe(names);
	throw new Problem("'Events' is empty", 'Choose at least one');
}
