import type { Stream } from './request';

interface StreamClass {
	from(chunks: AsyncIterable<Buffer>, options: { objectMode: boolean }): Stream;
}

/** An error that nothing listens for ends the process. Whoever reads the stream still gets it. */
export const withErrorListener = (stream: Stream): Stream => stream.on('error', () => {});

/** A stream of the chunks that a generator makes from `source`, which is closed along with it. */
export function streamOver(source: Stream, chunks: AsyncIterable<Buffer>): Stream {
	// The class comes from the source, as shipped code may not import it.
	const { constructor } = withErrorListener(source);
	const stream = (constructor as unknown as StreamClass).from(chunks, { objectMode: false });
	return withErrorListener(stream).on('close', () => source.destroy());
}
