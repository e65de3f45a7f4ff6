import { Problem } from '../../problem';

export const onlyPart = (cause: string, fix: string): Problem =>
	new Problem(`${cause}, so the input may be only a part of the tools`, fix);

/** A setting has been mended, but the node that has it has not run again. */
export const oldItems = (): Problem =>
	onlyPart('A retry has the items of the first try', 'Start a new execution');
