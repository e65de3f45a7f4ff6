import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT } from './n8n/cache';
import type { Json } from './stand-in/state';

const FOLDER = path.join(ROOT, 'examples');

export const exampleNames = () => readdirSync(FOLDER).map((file) => path.basename(file, '.json'));

export const example = (name: string): Json =>
	JSON.parse(readFileSync(path.join(FOLDER, `${name}.json`), 'utf8'));
