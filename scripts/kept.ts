import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

import type { Json } from '../harness/stand-in/state';

const withBuffers = (_key: string, value: Json) =>
	value?.type === 'Buffer' && Array.isArray(value.data) ? Buffer.from(value.data) : value;

/** The data that the last start left in a file, with whatever it lacks from `fresh`. */
export function kept<T extends object>(file: string, fresh: T): { data: T; save: () => void } {
	const data = {
		...fresh,
		...(existsSync(file) && JSON.parse(readFileSync(file, 'utf8'), withBuffers)),
	};
	function save(): void {
		// Renamed into place, so that an abrupt end never leaves half a file.
		writeFileSync(`${file}.new`, JSON.stringify(data), { mode: 0o600 });
		renameSync(`${file}.new`, file);
	}
	save();
	return { data, save };
}
