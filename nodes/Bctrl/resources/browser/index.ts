import type { Resource } from '../../run/operation';
import { searchBrowsers } from './locator';

export const browserResource: Resource = { methods: { listSearch: { searchBrowsers } } };
