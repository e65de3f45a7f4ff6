import { installN8n } from '../../harness/n8n/install';

// Before any test, so that the first download counts against no test's time limit.
export default async function fetchN8n() {
	await installN8n();
}
