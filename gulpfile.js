const { execFileSync } = require('node:child_process');
const { rm } = require('node:fs/promises');
const { dest, series, src } = require('gulp');

const clean = () => rm('dist', { recursive: true, force: true });

async function compile() {
	execFileSync(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: 'inherit' });
}

// Icons, codex files and output previews
const copyAssets = () => src('nodes/**/*.{svg,json}', { base: '.' }).pipe(dest('dist'));

exports.build = series(clean, compile, copyAssets);
