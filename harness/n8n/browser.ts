import { execFileSync } from 'node:child_process';
import { chromium, type Locator, type Page } from 'playwright-core';

import { isLoopback } from '../stand-in/deliver';
import type { Login } from './api';

const chromiumPath = () =>
	process.env.CHROMIUM_PATH ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();

/** n8n's editor in Chromium, signed in, and unable to reach anything but loopback. */
export class Editor {
	page!: Page;

	async open(url: string, { email, password }: Login): Promise<this> {
		const browser = await chromium.launch({ executablePath: chromiumPath() });
		const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 1000 } });
		this.page = page;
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
		return this;
	}

	async close(): Promise<void> {
		await this.page?.context().browser()?.close();
	}

	find(testId: string): Locator {
		return this.page.locator(`[data-test-id="${testId}"]`).filter({ visible: true });
	}

	field(name: string): Locator {
		return this.find(`parameter-input-${name}`);
	}

	async type(name: string, text: string, position = 0): Promise<void> {
		await this.field(name).nth(position).locator('input, textarea').last().fill(text);
	}

	/** Without an ID, an empty canvas. */
	async openWorkflow(id?: string): Promise<void> {
		await this.page.goto(`/workflow/${id ?? 'new'}`);
		await this.find(id ? 'canvas-node' : 'canvas-plus-button')
			.first()
			.waitFor();
		// The node panel's code loads later, and a click on a plus before then opens the wrong list.
		await this.page.locator('aside[class*=nodeCreatorScrim]').waitFor({ state: 'attached' });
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

	async pick(locator: string, text: string): Promise<void> {
		await (await this.openList(locator)).filter({ hasText: text }).click();
	}

	async runNode(): Promise<void> {
		await this.find('node-execute-button').first().click();
	}

	async outputShows(text: string): Promise<void> {
		await this.find('output-panel').getByText(text).first().waitFor();
	}

	async runUntil(text: string): Promise<void> {
		await this.runNode();
		await this.outputShows(text);
	}
}
