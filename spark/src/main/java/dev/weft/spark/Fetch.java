package dev.weft.spark;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.jspecify.annotations.Nullable;

/**
 * A fetch of some blocks from one server, one window at a time. The listener gets each block once, in order. Only one
 * window is in flight, so only one thread uses this object at a time and it needs no lock.
 */
final class Fetch {
    private final List<String> names;
    private final List<Block> blocks;
    private final BlockFetchingListener listener;
    private final BlockSink.Factory sinks;
    private final Executor sinkExecutor;
    private final TransferMetrics metrics;

    private int next;
    private @Nullable BlockSink sink;
    private long blockLength;
    private long received;

    /**
     * Plans a fetch.
     *
     * @param sinkExecutor runs the sinks and the listener
     * @throws IllegalArgumentException if a name is not that of a shuffle block
     */
    Fetch(
            List<String> names,
            BlockFetchingListener listener,
            BlockSink.Factory sinks,
            Executor sinkExecutor,
            TransferMetrics metrics) {
        this.names = names;
        this.blocks = names.stream().map(Block::parse).toList();
        this.listener = listener;
        this.sinks = sinks;
        this.sinkExecutor = sinkExecutor;
        this.metrics = metrics;
    }

    boolean isDone() {
        return next == blocks.size();
    }

    WindowRequest nextRequest(long serverId, long requestId) {
        int end = Math.min(blocks.size(), next + WindowRequest.MAX_BLOCKS);
        return new WindowRequest(serverId, requestId, received, blocks.subList(next, end));
    }

    /** Stores and then closes a window, and runs {@code askForMore} if blocks remain. */
    void accept(ReceivedWindow window, Runnable askForMore) {
        sinkExecutor.execute(() -> {
            try (window) {
                for (ReceivedWindow.Part part : window.parts()) {
                    store(part);
                }
            } catch (Throwable thrown) { // A Spark task is waiting, and would hang if this went unreported.
                failRemaining(thrown);
            }
            if (!isDone()) {
                askForMore.run();
            }
        });
    }

    /** Fails every block that has not been delivered. Spark retries after an {@link IOException} only. */
    void fail(Throwable reason) {
        sinkExecutor.execute(() -> failRemaining(reason));
    }

    private void store(ReceivedWindow.Part part) throws IOException {
        if (sink == null) {
            blockLength = part.blockLength();
            sink = sinks.open(blockLength);
        } else if (part.blockLength() != blockLength) {
            throw new IOException(
                    names.get(next) + " changed from " + blockLength + " to " + part.blockLength() + " bytes");
        }
        for (ByteBuf piece : part.pieces()) {
            received += piece.readableBytes();
            sink.append(piece);
        }
        if (received == blockLength) {
            ManagedBuffer block = sink.finish();
            sink = null;
            received = 0;
            deliver(block);
        }
    }

    private void deliver(ManagedBuffer block) {
        metrics.blocksFetched.inc();
        metrics.bytesFetched.inc(blockLength);
        try {
            listener.onBlockFetchSuccess(names.get(next++), block);
        } finally {
            block.release();
        }
    }

    private void failRemaining(Throwable reason) {
        metrics.failedFetches.inc();
        if (sink != null) {
            sink.discard();
            sink = null;
        }
        while (!isDone()) {
            listener.onBlockFetchFailure(names.get(next++), reason);
        }
    }
}
