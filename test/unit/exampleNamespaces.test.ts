import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { example, exampleNames } from '../../harness/examples';
import { ROOT } from '../../harness/n8n/cache';
import {
	baseNamespaceField,
	namespace,
} from '../../nodes/Bctrl/resources/tool/definition/settings';
import { refusal } from '../support/refusal';

const DOCS = path.join(ROOT, 'docs');
const manual = readdirSync(DOCS)
	.filter((file) => file.endsWith('.md'))
	.map((file) => readFileSync(path.join(DOCS, file), 'utf8'))
	.join();

test('no example deletes the tools that the manual or another example has one make', () => {
	const deleting = exampleNames().flatMap((name) =>
		example(name)
			.nodes.filter(({ parameters }) => parameters.deleteMissing)
			.map(({ parameters }) => [name, parameters.namespace]),
	);
	expect(deleting.length).toBeGreaterThan(0);
	for (const [name, prefix] of deleting) {
		const others = exampleNames().filter((other) => other !== name);
		const elsewhere = manual + JSON.stringify(others.map(example));
		expect(prefix).toMatch(/^[\w-]+$/);
		expect(elsewhere.match(new RegExp(`\\b${prefix}\\.[a-z]+|"namespace":"${prefix}"`))).toBeNull();
	}
});

test("the form offers no namespace that holds the manual's tools, or lies inside another", () => {
	const offers = `${baseNamespaceField.placeholder} ${refusal(namespace, '!')}`;
	expect(offers).toMatch(/billing/);
	expect(offers.replace('e.g.', '')).not.toMatch(/crm|\w\.\w/);
});
