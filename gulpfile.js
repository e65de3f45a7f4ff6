const { execFileSync } = require('node:child_process');
const { rm } = require('node:fs/promises');
const { dest, series, src } = require('gulp');

const clean = () => rm('dist', { recursive: true, force: true });

async function compile() {
	execFileSync(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: 'inherit' });
}

// Icons, codex files and output previews
const copyAssets = () => src('nodes/**/*.{svg,json}', { base: '.' }).pipe(dest('dist'));

// The editor looks for the previews of a node's own version only.
const previews = 'nodes/Bctrl/__schema__';
const copyPreviews = () =>
	src(`${previews}/v1.0.0/**/*.json`).pipe(dest(`dist/${previews}/v1.2.0`));

exports.build = series(clean, compile, copyAssets, copyPreviews);
