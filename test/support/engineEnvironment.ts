import { tmpdir } from 'node:os';
import path from 'node:path';

// n8n-core keeps its settings in the user folder, which must not be that of a real installation.
process.env.N8N_USER_FOLDER = path.join(
	tmpdir(),
	`n8n-nodes-bctrl-engine-${process.env.JEST_WORKER_ID}`,
);
process.env.N8N_LOG_LEVEL = 'silent';
