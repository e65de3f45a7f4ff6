import type { IHookFunctions, INodeProperties } from 'n8n-workflow';

import { quote, setOf, trimmed, upTo, type Parser } from '../parse/scalars';
import { triggerValues } from '../form/nodeValues';
import { Problem } from '../problem';

const MAX_EVENTS = 100;

/** BCTRL publishes no current list. These are the names that its SDKs have shown. */
const KNOWN_EVENTS = [
	'recording.ready',
	'run.completed',
	'run.failed',
	'run.started',
	'runtime.control.changed',
	'runtime.start_failed',
	'runtime.started',
	'spending_cap.reached',
	'spending_cap.stop_requested',
	'spending_cap.stopped',
	'spending_cap.warning',
	'task.awaiting_input',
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

const events: INodeProperties = {
	displayName: 'Events',
	name: 'events',
	type: 'multiOptions',
	allowArbitraryValues: true,
	default: [],
	options: KNOWN_EVENTS.map((value) => ({ name: titleOf(value), value, description: value })),
};

const otherEvents: INodeProperties = {
	displayName: 'Other Events',
	name: 'otherEvents',
	type: 'string',
	default: '',
	placeholder: 'e.g. task.completed, task.failed',
	description: 'Comma-separated names that the list lacks. A misspelled one never fires.',
};

export const eventFields = [events, otherEvents];

const eventName: Parser<string> = (value) => {
	const name = upTo(200, trimmed)(value);
	if (/^[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)+$/.test(name)) return name;
	throw new Problem(
		`cannot hold ${quote(name)}`,
		'Use whole lowercase names, such as run.completed',
	);
};

export function readEvents(context: IHookFunctions): string[] {
	const values = triggerValues(context);
	const names = new Set(
		eventFields.flatMap((field) => values.optional(field, setOf(eventName)) ?? []),
	);
	if (names.size > 0 && names.size <= MAX_EVENTS) return [...names];
	throw new Problem(`'Events' holds ${names.size} events`, `Choose from 1 to ${MAX_EVENTS}`);
}
