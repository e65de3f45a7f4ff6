import { setting, toggle } from '../../form/fields';
import type { Field, Values } from '../../form/values';
import { timeoutField } from '../../form/waitFields';
import { flag, oneOf, trimmed, wholeNumber, type Parser } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { isInExecution, showHint } from '../../run/execution';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { LONGEST_RUN_SECONDS, startSaved, startTemporary, type BrowserSettings } from './lifeCycle';
import { browserField, browserRef, locateBrowser } from './locator';
import { readBrowser } from './routes';

const browser = browserField(
	'A saved browser, which keeps its cookies and logins. Leave empty for a new, temporary one.',
	'New temporary browser',
);

const stopWhenDone = toggle(
	'Stop When Done',
	'stopWhenDone',
	'Whether to stop a browser that this starts when the execution ends, and delete a temporary one',
	true,
);

const timeout: Field = {
	...timeoutField(
		600,
		'The longest that a temporary browser runs, and the longest to wait for any browser to start',
	),
	typeOptions: { minValue: 1, maxValue: LONGEST_RUN_SECONDS },
};

const stealth = setting('Stealth', 'stealth', {
	type: 'options',
	default: 'normal',
	description: 'How hard a temporary browser tries not to be taken for a bot',
	options: [
		{ name: 'Normal', value: 'normal' },
		{ name: 'Best', value: 'best' },
		{ name: 'Experimental', value: 'experimental' },
	],
});

const proxyCountry = setting('Proxy Country', 'proxyCountry', {
	placeholder: 'e.g. DE',
	description: "The two-letter code of the country that a temporary browser's traffic comes from",
});

const recording = toggle(
	'Recording',
	'recording',
	'Whether BCTRL records a temporary browser',
	true,
);

const countryCode: Parser<string> = (value) => {
	const code = trimmed(value);
	if (/^[a-z]{2}$/i.test(code)) return code.toUpperCase();
	throw new Problem(`cannot be ${quote(value)}`, "Enter a country's two-letter code, such as DE");
};

function readSettings({ options }: Values, isSaved: boolean): BrowserSettings {
	const country = options.optional(proxyCountry, countryCode);
	const forTemporary = {
		stealth: options.optional(stealth, oneOf(['normal', 'best', 'experimental'])),
		recording: options.optional(recording, flag),
		proxy: country ? { type: 'managed-rotating', country } : undefined,
	};
	if (isSaved && Object.values(forTemporary).some((each) => each !== undefined)) {
		throw new Problem(
			"'Proxy Country', 'Recording' and 'Stealth' cannot be set for a saved browser, which has settings of its own",
			"Remove the option, or leave 'Browser' empty for a temporary one",
		);
	}
	const seconds = options.optional(timeout, wholeNumber(1, LONGEST_RUN_SECONDS));
	return { ...forTemporary, timeoutSeconds: seconds ?? Number(timeout.default) };
}

const KEPT_FOR_EDITOR =
	'In a run from the editor, the browser keeps running until its timeout, or Browser > Stop';

export const start: Operation = {
	resource: 'browser',
	entry: {
		name: 'Start',
		value: 'start',
		action: 'Start browser',
		description: 'Start a temporary or saved browser for the next steps to use',
	},
	fields: [browser, stopWhenDone],
	options: [proxyCountry, recording, stealth, timeout],
	plan: eachItem(async (item) => {
		const { values, client, context } = item;
		const ref = values.optional(browser, browserRef);
		const settings = readSettings(values, ref !== undefined);
		const stopsWhenDone = values.read(stopWhenDone, flag);
		const chosen = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		if (chosen) await client.once(readBrowser, chosen);

		const isInEditor = context.getMode() === 'manual';
		if (stopsWhenDone && isInEditor) showHint(context, KEPT_FOR_EDITOR);
		const how = {
			space: chosen ? chosen.space : await readSpace(values, client),
			wait: { timeoutSeconds: settings.timeoutSeconds },
			outlastsExecution: !stopsWhenDone || isInEditor || !isInExecution(context),
		};
		return {
			changes: chosen?.ref,
			async run(progress) {
				const browser = await (chosen
					? startSaved(item, how, chosen.ref, progress)
					: startTemporary(item, how, settings, progress));
				return { json: { browser } };
			},
		};
	}),
};
