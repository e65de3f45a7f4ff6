import getPort from 'get-port';

import { installN8n } from './install';
import { Service } from './service';

const OFF = [
	'DIAGNOSTICS_ENABLED',
	'VERSION_NOTIFICATIONS_ENABLED',
	'VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED',
	'TEMPLATES_ENABLED',
	'DYNAMIC_BANNERS_ENABLED',
	'PERSONALIZATION_ENABLED',
	'VERIFIED_PACKAGES_ENABLED',
	'LICENSE_AUTO_RENEW_ENABLED',
	'SECURE_COOKIE',
	'PYTHON_ENABLED',
];

/** Keeps n8n on loopback and from contacting its maker. */
const PRIVATE = {
	N8N_LISTEN_ADDRESS: '127.0.0.1',
	N8N_DISABLED_MODULES: 'mcp-registry,instance-ai,insights,chat-hub,agents',
	...Object.fromEntries(OFF.map((name) => [`N8N_${name}`, 'false'])),
};

export const freePort = async (port?: number) => await getPort({ port, host: '127.0.0.1' });

export interface ServerOptions {
	userFolder: string;
	port: number;
	role?: 'start' | 'worker';
	env?: NodeJS.ProcessEnv;
}

/** Starts the real n8n. It inherits no settings, so it cannot touch another installation's data. */
export async function startN8n({ userFolder, port, role = 'start', env }: ServerOptions) {
	const { node, n8n, PATH } = await installN8n();
	const service = new Service(node, [n8n, role], {
		cwd: userFolder,
		env: {
			...PRIVATE,
			PATH,
			HOME: userFolder,
			NODE_ENV: 'production',
			// As the install steps say for n8n 3.
			N8N_UNVERIFIED_PACKAGES_ENABLED: 'true',
			N8N_USER_FOLDER: userFolder,
			N8N_HOST: '127.0.0.1',
			N8N_PORT: String(port),
			N8N_RUNNERS_BROKER_PORT: String(await freePort()),
			...env,
		},
	});
	return await service.logs(role === 'start' ? 'Editor is now accessible' : 'worker is now ready');
}
