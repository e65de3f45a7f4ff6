import type { Resource } from '../../run/operation';
import { searchSpaces } from './locator';

export const spaceResource: Resource = { methods: { listSearch: { searchSpaces } } };
