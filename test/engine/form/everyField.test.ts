import { byId, mapped } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import { properties } from '../../../nodes/Bctrl/operations';
import { OPERATIONS, setUpFor } from '../../support/samples';

/** The item has `value`. */
const MISTAKES = ['={{ $json.Value }}', '=crm.a{{ $json.other }}', '=crm.a {{ $json }}'];

interface Place {
	path: string;
	/** The parameters that show the field and give it this value. */
	fill(value: string): Json;
}

const conditionsOf = ({ displayOptions }: Json, isTopLevel: boolean): Json =>
	Object.fromEntries(
		Object.entries<Json>(displayOptions?.show ?? {})
			.filter(([name]) => name.startsWith('/') === isTopLevel)
			.map(([name, [value]]) => [name.replace('/', ''), value]),
	);

/** Each place in a field where the editor takes an expression. */
function placesIn(field: Json): Place[] {
	const { name, type, options = [] } = field;
	const within = (children: Json[], wrap: (values: Json) => Json): Place[] =>
		children.flatMap(placesIn).map(({ path, fill }) => ({
			path: `${name}.${path}`,
			fill(value) {
				const { top, own } = fill(value);
				return here(wrap(own), top);
			},
		}));
	const here = (value: Json, top = {}) => ({
		top: { ...conditionsOf(field, true), ...top },
		own: { ...conditionsOf(field, false), [name]: value },
	});
	const leaf = (wrap = (value: Json) => value) => [
		{ path: name, fill: (value) => here(wrap(value)) },
	];

	if (type === 'collection') return within(options, (values) => values);
	if (type === 'fixedCollection') {
		return within(options[0].values, (row) => ({ [options[0].name]: [{ name: 'a', ...row }] }));
	}
	if (type === 'resourceMapper') return leaf((value) => mapped({ 'any.field': value }));
	if (field.noDataExpression || ['notice', 'hidden'].includes(type)) return [];
	return type === 'resourceLocator' ? leaf(byId) : leaf();
}

const isInFirstVersion = ({ displayOptions }: Json) =>
	displayOptions?.show?.['@version']?.includes(1) ?? true;

test.concurrent.each([...OPERATIONS.keys()])(
	'%s refuses a mistake in each of its fields, and writes nothing',
	async (name) => {
		const { api, engine, forms, files } = await setUpFor(name);
		const [form] = forms;
		const isShown = ({ displayOptions }: Json) =>
			['resource', 'operation'].every(
				(key) =>
					(displayOptions?.show?.[key]?.includes(form[key]) ?? true) &&
					!displayOptions?.hide?.[key]?.includes(form[key]),
			);
		const places = properties
			.filter((field) => isShown(field) && isInFirstVersion(field))
			.flatMap(placesIn);
		const run = { items: [{ value: 'crm.lookup' }], binary: [files] };

		const missed: string[] = [];
		for (const { path, fill } of places) {
			for (const mistake of MISTAKES) {
				const { top, own } = fill(mistake);
				const json = { definition: JSON.stringify({ name: 'crm.new', url: form.url }) };
				const { error } = await engine.run({ ...json, ...form, ...top, ...own }, run);
				const isRefused = /gives no value|\[object Object\]/.test(error?.message);
				if (!isRefused) missed.push(`${path} ${mistake}: ${error?.message}`);
			}
		}
		expect([missed, api.writes]).toEqual([[], []]);
		expect(places.map(({ path }) => path)).toContain('options.concurrency');
		expect((await engine.run(form, run)).error).toBeUndefined();
	},
);
