import { BctrlApi } from '../../credentials/BctrlApi.credentials';
import type { Json } from '../../harness/stand-in/state';
import { Bctrl } from '../../nodes/Bctrl/Bctrl.node';
import { BctrlToolkit } from '../../nodes/Bctrl/BctrlToolkit.node';
import { BctrlToolServer } from '../../nodes/Bctrl/BctrlToolServer.node';
import { BctrlToolTrigger } from '../../nodes/Bctrl/BctrlToolTrigger.node';
import { BctrlTrigger } from '../../nodes/Bctrl/BctrlTrigger.node';

function lines(parent: string, field: Json): string[] {
	const { resource = [], operation = [] } = field.displayOptions?.show ?? {};
	const path = [parent, ...resource, ...operation, field.name].join('.');
	if ('value' in field) return [`${parent} can be ${field.value}`];
	if (field.type === 'notice') return [];
	return [
		...('default' in field
			? [`${path} is ${field.type}, by default ${JSON.stringify(field.default)}`]
			: []),
		...(field.modes ?? []).map(({ name }) => `${path} has the mode ${name}`),
		...(field.options ?? field.values ?? []).flatMap((child) => lines(path, child)),
	];
}

/** What saved workflows and credentials rely on, a line each. */
export function storedFormat(): string[] {
	const nodes = [
		new Bctrl(),
		new BctrlToolkit(),
		new BctrlToolTrigger(),
		new BctrlTrigger(),
		new BctrlToolServer(),
	];
	const types = [new BctrlApi(), ...nodes.map(({ description }) => description)];
	return types.flatMap(({ name, properties }) => properties.flatMap((field) => lines(name, field)));
}
