import { tryToParseDateTime } from 'n8n-workflow';

import { target } from '../../form/fields';
import { trimmed } from '../../parse/scalars';
import { Problem, quote, unlessThrown } from '../../problem';
import { listOperation } from '../../run/listOperation';
import { isIdOf } from '../../run/reference';
import { anyStatus, statusField } from '../activity/kind';
import { agentField, agentRef, findAgent } from '../agent/routes';
import { readSpace } from '../space/locator';
import { tasks } from './routes';

const fromField = target('From', 'from', { type: 'dateTime' });
const toField = target('To', 'to', { type: 'dateTime' });

/** A day without a time counts whole. */
const timeIn = (zone: string, timeOfDay: string) => (value: unknown) => {
	const written = trimmed(value).replace(/^[\d-]{10}$/, `$&T${timeOfDay}`);
	const time = unlessThrown(() => tryToParseDateTime(written, zone));
	// n8n also guesses at other formats, and rolls 30 February over.
	if (time?.toISODate() === written.slice(0, 10)) return time.toJSDate().toISOString();
	throw new Problem(`is not a date: ${quote(value)}`, 'Write it like 2026-03-31 14:00');
};

export const getAll = listOperation({
	resource: 'task',
	plural: 'tasks',
	description: 'List tasks, newest first, without their files',
	filters: [{ ...agentField, required: false }, fromField, statusField, toField],
	async read({ values, client, context }, filters) {
		const ref = filters.optional(agentField, agentRef);
		const status = filters.optional(statusField, anyStatus);
		const from = filters.optional(fromField, timeIn(context.getTimezone(), '00:00'));
		const to = filters.optional(toField, timeIn(context.getTimezone(), '23:59:59.999'));
		if (from && to && from >= to) throw new Problem("'To' is not after 'From'", 'Change one');
		// A misspelt name must not pass for an Agent without tasks. An archived Agent's ID still has some.
		const agent = ref && !isIdOf('agt', ref) ? (await findAgent(values, client, ref)).id : ref;
		return { list: tasks.list(await readSpace(values, client), { agent, status, from, to }) };
	},
});
