import { createBody, patchBody } from './definition/bodies';
import type { Definition, Settings } from './definition/settings';
import { hasStatus } from '../../problem';
import type { Client, WriteLog } from '../../http/client';
import { ToolFinder } from './reader';
import { isDeletion, isTool, type ApiRequest, type Target, type Tool } from '../../http/request';
import { toolPath } from '../../http/versions';

const MAX_CONFLICTS = 10;

interface Saved {
	tool: Tool;
	action: 'created' | 'updated' | 'unchanged';
}

/** The life cycle of tools. A method that reads first expects `finder.want` to have been called. */
export class Tools {
	readonly finder: ToolFinder;

	constructor(private readonly client: Client) {
		this.finder = new ToolFinder(client);
	}

	async get(target: Target): Promise<Tool> {
		return await this.finder.get(target, this.client.version.getPath(target));
	}

	async create(space: string | undefined, definition: Definition, log: WriteLog): Promise<Tool> {
		return await this.client.write(this.creation(space, definition), isTool, log);
	}

	async update(target: Target, settings: Settings, log: WriteLog): Promise<Saved> {
		return await this.save(target, log, async () =>
			this.change(target, await this.finder.get(target), settings),
		);
	}

	/** @param vet Sees the existing tool before it is changed, and may throw. */
	async upsert(
		target: Target,
		definition: Definition,
		log: WriteLog,
		vet?: (existing: Tool) => void,
	): Promise<Saved> {
		return await this.save(target, log, async () => {
			const existing = await this.finder.find(target);
			if (!existing) return this.creation(target.space, definition);
			vet?.(existing);
			return this.change(target, existing, definition);
		});
	}

	async delete(target: Target, log: WriteLog): Promise<string> {
		const tool =
			this.finder.isOnlyInList(target) && !log.open ? await this.finder.get(target) : undefined;
		this.finder.invalidate(target, tool);
		const path = toolPath(tool?.id ?? target.ref);
		const request: ApiRequest = { method: 'DELETE', path, space: target.space };
		return (await this.client.write(request, isDeletion, log)).id;
	}

	private creation(space: string | undefined, definition: Definition): ApiRequest {
		const body = createBody(definition, this.client.version);
		return { method: 'POST', path: '/v1/tools', space, body };
	}

	/** The write that makes the tool match, or the tool itself if it does already. */
	private change(target: Target, tool: Tool, settings: Settings): ApiRequest | Tool {
		const body = patchBody(tool, settings, this.client.version);
		if (!body) return tool;
		this.finder.invalidate(target, tool);
		return { method: 'PATCH', path: toolPath(tool.id), space: target.space, body };
	}

	/** Reads, decides and writes, and starts over when someone else wrote in between. */
	private async save(
		target: Target,
		log: WriteLog,
		decide: () => Promise<ApiRequest | Tool>,
	): Promise<Saved> {
		for (let conflicts = 0; ; conflicts++) {
			const write = log.open ?? (await decide());
			if (isTool(write)) return { tool: write, action: 'unchanged' };

			const isCreation = write.method === 'POST';
			this.finder.invalidate(target);
			const tool = await this.client.write(write, isTool, log).catch((error: unknown) => {
				const isOvertaken = hasStatus(error, 409) || (hasStatus(error, 404) && !isCreation);
				if (!isOvertaken || log.open || conflicts === MAX_CONFLICTS) throw error;
			});
			if (isCreation) await this.finder.discover(target, tool ?? undefined);
			if (tool) return { tool, action: isCreation ? 'created' : 'updated' };
			await this.client.gate.pause(Math.random() * 50 * conflicts);
		}
	}
}
