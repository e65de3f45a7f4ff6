import { execFileSync } from 'node:child_process';
import { chromium, type Locator, type Page } from 'playwright-core';

import { isLoopback } from '../stand-in/deliver';
import type { Login } from './api';

const chromiumPath = () =>
	process.env.CHROMIUM_PATH ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();

/** n8n's editor in Chromium, signed in, and unable to reach anything but loopback. */
export class Editor {
	constructor(readonly page: Page) {}

	static async open(url: string, { email, password }: Login): Promise<Editor> {
		const browser = await chromium.launch({ executablePath: chromiumPath() });
		const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 1000 } });
		page.setDefaultTimeout(30_000);
		await page.route(
			(address) => !isLoopback(address.href),
			(route) => route.abort(),
		);
		await page.goto('/signin');
		await page.locator('input[type=email]').fill(email);
		await page.locator('input[type=password]').fill(password);
		await page.locator('[data-test-id=form-submit-button]').click();
		await page.waitForURL((address) => !address.pathname.includes('signin'));
		return new Editor(page);
	}

	async close(): Promise<void> {
		await this.page.context().browser()?.close();
	}

	find(testId: string): Locator {
		return this.page.locator(`[data-test-id="${testId}"]`).filter({ visible: true });
	}

	field(name: string): Locator {
		return this.find(`parameter-input-${name}`);
	}

	async openWorkflow(id: string): Promise<void> {
		await this.page.goto(`/workflow/${id}`);
		await this.find('canvas-node').first().waitFor();
	}

	async openNode(name: string): Promise<void> {
		await this.page.locator(`[data-test-id=canvas-node][data-node-name="${name}"]`).dblclick();
		await this.find('node-parameters').waitFor();
	}

	async closeNode(): Promise<void> {
		await this.find('ndv-close-button').click();
		await this.find('node-parameters').waitFor({ state: 'hidden' });
	}

	/** Does what makes the editor ask the node something, and waits for the answer. */
	async loading(route: string, action: () => Promise<unknown>): Promise<void> {
		await Promise.all([this.page.waitForResponse(`**/dynamic-node-parameters/${route}`), action()]);
	}

	/** Opens a locator's list. */
	async openList(name: string): Promise<Locator> {
		await this.find(`resource-locator-${name}`).locator('[data-test-id=rlc-input]').click();
		await this.find('rlc-item').first().waitFor();
		return this.find('rlc-item');
	}

	async runNode(): Promise<void> {
		await this.find('node-execute-button').first().click();
	}
}
