import axios from 'axios';

export const isLoopback = (url: string) =>
	['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname);

/** The stand-in's only way out, and it leads nowhere but to this machine. */
export async function deliver(url: string, body: string, headers = {}, timeout = 10_000) {
	if (!isLoopback(url)) throw new Error('The stand-in delivers to loopback addresses only');
	return await axios.post(url, Buffer.from(body), {
		headers: { 'Content-Type': 'application/json', ...headers },
		timeout,
		proxy: false,
		maxRedirects: 0,
		validateStatus: null,
	});
}
