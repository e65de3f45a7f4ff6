import type { Resource } from '../../run/operation';
import { searchSecrets } from './locator';

export const secretResource: Resource = { methods: { listSearch: { searchSecrets } } };
