import { accountChecks } from './account';
import { agentChecks } from './agents';
import { browserChecks } from './browsers';
import { callChecks } from './calls';
import { toolChecks } from './tools';
import { triggerChecks } from './triggers';

export const checks = [
	toolChecks,
	callChecks,
	triggerChecks,
	browserChecks,
	agentChecks,
	accountChecks,
].flat();
