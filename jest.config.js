// Set by `npm run test:oldest`.
const { N8N_MODULES } = process.env;

const project = (name, settings) => ({
	displayName: name,
	roots: [`<rootDir>/test/${name}`],
	transform: { '\\.ts$': ['ts-jest', { tsconfig: 'test/tsconfig.json', diagnostics: false }] },
	...settings,
});

module.exports = {
	testTimeout: 120_000,
	// Concurrent tests mostly wait.
	maxConcurrency: 12,
	projects: [
		project('unit'),
		project('engine', {
			setupFiles: ['<rootDir>/test/support/engineEnvironment.ts'],
			setupFilesAfterEnv: ['<rootDir>/test/support/skipIdleTime.ts'],
			moduleNameMapper: N8N_MODULES
				? { '^(n8n-core|n8n-workflow|@n8n/di)$': `${N8N_MODULES}/$1` }
				: {},
		}),
		project('e2e', { globalSetup: '<rootDir>/test/support/fetchN8n.ts' }),
	],
};
