import { until } from './n8n/service';
import type { Json } from './stand-in/state';
import { post } from './workflows';

/** As much of an MCP client as it takes to list and call a toolkit's tools. */
export async function mcpClient(url: string) {
	const headers = { Accept: 'application/json, text/event-stream' };
	let id = 0;
	const send = async (method: string, params: Json) =>
		await post(url, { jsonrpc: '2.0', id: ++id, method, params }, headers);

	const clientInfo = { name: 'test', version: '1' };
	const hello = { protocolVersion: '2025-03-26', capabilities: {}, clientInfo };
	headers['Mcp-Session-Id'] = await until(
		'a session',
		async () => (await send('initialize', hello)).headers['mcp-session-id'],
	);

	async function request(method: string, params: Json = {}): Promise<Json> {
		const { data } = await send(method, params);
		return JSON.parse(data.match(/^data: (.+)$/m)[1]).result;
	}
	const call = async (name: string, toolInput: Json) =>
		await request('tools/call', { name, arguments: { toolInput } });
	return { request, call };
}
