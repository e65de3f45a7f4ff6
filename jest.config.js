const project = (name, settings) => ({
	displayName: name,
	roots: [`<rootDir>/test/${name}`],
	transform: { '\\.ts$': ['ts-jest', { tsconfig: 'test/tsconfig.json', diagnostics: false }] },
	...settings,
});

module.exports = {
	testTimeout: 120_000,
	projects: [
		project('unit'),
		project('engine', { setupFiles: ['<rootDir>/test/support/engineEnvironment.ts'] }),
		project('e2e', { globalSetup: '<rootDir>/test/support/fetchN8n.ts' }),
	],
};
