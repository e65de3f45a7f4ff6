import { BctrlToolServer } from '../../nodes/Bctrl/BctrlToolServer.node';
import { Linter } from 'eslint';
import n8nNodesBase from 'eslint-plugin-n8n-nodes-base';
import typescript from 'typescript-eslint';

import { Bctrl } from '../../nodes/Bctrl/Bctrl.node';
import { BctrlToolkit } from '../../nodes/Bctrl/BctrlToolkit.node';
import { BctrlToolTrigger } from '../../nodes/Bctrl/BctrlToolTrigger.node';
import { BctrlTrigger } from '../../nodes/Bctrl/BctrlTrigger.node';

const BROKEN_ON_PURPOSE = [
	// A Field List starts with Name, and the likeliest events come first.
	/(fixed-collection|multi-options)-type-unsorted/,
	// An event's description is its name at BCTRL.
	/lowercase-first-char/,
	// Allowed Secrets holds paths.
	/password-missing/,
	// A filter is made from a field that is required elsewhere.
	/required-false/,
];

const rules = Object.fromEntries(
	Object.entries(n8nNodesBase.configs.nodes.rules).filter(
		([name]) => name.includes('node-param') && !BROKEN_ON_PURPOSE.some((rule) => rule.test(name)),
	),
) as Linter.RulesRecord;

/** n8n's lint reads only object literals, so it is given the finished forms as those. */
function complaintsOf(properties: object[]): string[] {
	const lines = JSON.stringify(properties, null, 1)
		.replace(/^( *)"(\w+)":/gm, '$1$2:')
		.split('\n');
	const config = {
		files: ['*.ts'],
		languageOptions: { parser: typescript.parser },
		plugins: { 'n8n-nodes-base': n8nNodesBase },
		rules,
	};
	return new Linter()
		.verify(`const properties = ${lines.join('\n')}`, config, 'Form.node.ts')
		.map(({ line, message }) => `${lines[line - 1].trim()} ${message}`);
}

test("a label in the wrong case breaks n8n's rules", () => {
	const field = { displayName: 'my field', name: 'mine', type: 'string', default: '' };
	expect(complaintsOf([field])).toEqual([expect.stringMatching(/my field.*title case/i)]);
});

test.each([Bctrl, BctrlToolkit, BctrlToolServer, BctrlToolTrigger, BctrlTrigger])(
	"the form of %p keeps n8n's rules for wording",
	(Node) => expect(complaintsOf(new Node().description.properties)).toEqual([]),
);
