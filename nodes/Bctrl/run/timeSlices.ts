import { sleep } from 'n8n-workflow';

const SLICE_MS = 4;

/** Lets n8n send and receive between stretches of checking, which would otherwise never give way. */
export class TimeSlices {
	private endsAt = Date.now() + SLICE_MS;
	private pause?: Promise<void>;

	get isUsedUp(): boolean {
		return Date.now() > this.endsAt;
	}

	/** Callers go on in the order in which they came. */
	async next(): Promise<void> {
		await (this.pause ??= sleep(0).then(() => {
			this.pause = undefined;
			this.endsAt = Date.now() + SLICE_MS;
		}));
	}
}
