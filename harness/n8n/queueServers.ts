import { chownSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';

import { fromCondaForge, run } from './cache';
import { scratchFolder } from './install';
import { freePort } from './server';
import { Service } from './service';

const NOBODY = 65534;

/** Installs and starts Redis and PostgreSQL on loopback, and gives the settings that put n8n on them. */
export async function startQueueServers() {
	// PostgreSQL refuses to run as root, and nobody else can read root's cache folder.
	const { uid } = userInfo();
	const user = uid === 0 ? { uid: NOBODY, gid: NOBODY } : {};
	const programs = await fromCondaForge(
		path.join(tmpdir(), `n8n-nodes-bctrl-servers-${uid}`),
		['postgresql', 'redis-server'],
		'Queue mode needs micromamba, to fetch Redis and PostgreSQL',
	);
	const program = (name: string) => path.join(programs, name);
	const data = scratchFolder();
	if (user.uid) chownSync(data, NOBODY, NOBODY);
	const options = { ...user, cwd: data, env: { LC_ALL: 'C' } };
	const [redisPort, postgresPort] = [String(await freePort()), String(await freePort())];

	const initialize = [
		'--pgdata=pg',
		'--username=n8n',
		'--auth=trust',
		'--encoding=UTF8',
		'--no-sync',
	];
	await run(program('initdb'), initialize, { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
	const postgres = new Service(
		program('postgres'),
		['-D', 'pg', '-h', '127.0.0.1', '-p', postgresPort, '-k', '', '-F'],
		options,
	);
	const redis = new Service(
		program('redis-server'),
		['--bind', '127.0.0.1', '--port', redisPort, '--save', ''],
		options,
	);
	await postgres.logs('ready to accept connections');
	await redis.logs('Ready to accept connections');

	return {
		env: {
			EXECUTIONS_MODE: 'queue',
			// n8n 3 always does this.
			OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS: 'true',
			N8N_ENCRYPTION_KEY: 'shared-by-main-and-workers',
			QUEUE_BULL_REDIS_HOST: '127.0.0.1',
			QUEUE_BULL_REDIS_PORT: redisPort,
			DB_TYPE: 'postgresdb',
			DB_POSTGRESDB_HOST: '127.0.0.1',
			DB_POSTGRESDB_PORT: postgresPort,
			DB_POSTGRESDB_USER: 'n8n',
			DB_POSTGRESDB_DATABASE: 'postgres',
		},
		async stop() {
			await Promise.all([postgres.stop(), redis.stop()]);
			rmSync(data, { recursive: true, force: true });
		},
	};
}
