import { hideToken } from '../../problem';
import { implementationOf, type Tool } from './types';

/** The URL that BCTRL Tool Trigger gives a tool, with its token or as Get shows it. */
export const isServedUrl = (url = ''): boolean =>
	/\/webhook\?token=([0-9a-f]{64}|hidden)$/.test(url);

export const isServed = (tool: Tool): boolean => isServedUrl(implementationOf(tool).url);

/** What a test of BCTRL Tool Trigger leaves. It answers only while the editor listens. */
export const isTestCopy = (tool: Tool): boolean =>
	isServed(tool) && /\.test-[0-9a-f]{6}$/.test(tool.name);

/** The tool as it may leave the node. */
export function withoutToken(tool: Tool): Tool {
	const { implementation } = tool;
	if (!implementation?.url || !isServed(tool)) return tool;
	return { ...tool, implementation: { ...implementation, url: hideToken(implementation.url) } };
}
