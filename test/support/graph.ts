import type { Json } from '../../harness/stand-in/state';
import { chain } from '../../harness/workflows';

/** A workflow whose links are written as "If>Reply", or "If:1>Merge:1" for an output or input other than the first. */
export function graph(nodes: Json[], ...links: string[]) {
	const connections: Json = {};
	for (const link of links) {
		const [source, target] = link.split('>');
		const [name, output = 0] = source.split(':');
		const [node, input = 0] = target.split(':');
		const { main } = (connections[name] ??= { main: [] });
		while (main.length <= Number(output)) main.push([]);
		main[output].push({ node, type: 'main', index: Number(input) });
	}
	return { ...chain(...nodes), connections };
}
