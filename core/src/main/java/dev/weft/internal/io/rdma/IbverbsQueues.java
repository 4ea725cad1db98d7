package dev.weft.internal.io.rdma;

import static dev.weft.internal.io.rdma.IbverbsDevice.check;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;

/** One worker's queues in libibverbs. */
final class IbverbsQueues implements SharedQueues {
    final IbverbsDevice device;
    final RdmaPort port;
    final Ibverbs.DataPath dataPath;

    /** For the results of calls that return them by pointer. */
    final Scratch results = Scratch.of(2 * Long.BYTES);

    long sends;
    long receives;
    long shared;
    private final Ibverbs verbs;
    private long channel;

    IbverbsQueues(IbverbsDevice device, RdmaPort port, int sendCompletions, int receiveBuffers) {
        this.device = device;
        this.port = port;
        verbs = device.verbs;
        dataPath = new Ibverbs.DataPath(device.context);
        try (Scratch attributes = Scratch.of(VerbsLayout.SHARED_QUEUE_SIZE)) {
            channel = check(verbs.createChannel(device.context), "cannot make a completion channel");
            sends = completionQueue(sendCompletions);
            // A destroyed queue pair may leave completions behind for buffers that another has been given.
            receives = completionQueue(port.hasSharedQueue() ? receiveBuffers : 2 * receiveBuffers);
            if (port.hasSharedQueue()) {
                Memory.putInt(attributes.address() + VerbsLayout.SHARED_QUEUE_REQUESTS, receiveBuffers);
                Memory.putInt(attributes.address() + VerbsLayout.SHARED_QUEUE_SGES, 1);
                shared = check(
                        verbs.createSharedQueue(device.domain, attributes.address()),
                        "cannot make a shared receive queue");
            }
        } catch (WeftException failure) {
            close();
            throw failure;
        }
    }

    private long completionQueue(int entries) {
        return check(verbs.createCompletionQueue(device.context, entries, channel), "cannot make a completion queue");
    }

    @Override
    public QueuePair openQueuePair(int depth, int inlineLength) {
        return new IbverbsQueuePair(this, depth, inlineLength);
    }

    // A poll fails only if the device has, which an asynchronous event reports.
    @Override
    public int pollSends(long completions, int limit) {
        return Math.max(0, dataPath.poll(sends, completions, limit));
    }

    @Override
    public int pollReceives(long completions, int limit) {
        return Math.max(0, dataPath.poll(receives, completions, limit));
    }

    @Override
    public long postReceives(long first) {
        Memory.putLong(results.address(), first);
        return dataPath.postReceives(shared, first, results.address()) == 0 ? 0 : Memory.getLong(results.address());
    }

    @Override
    public void requestEvents() {
        dataPath.requestEvent(sends);
        dataPath.requestEvent(receives);
    }

    @Override
    public void clearEvents() {
        verbs.clearEvents(channel, results.address());
    }

    @Override
    public int descriptor() {
        return Memory.getInt(channel + VerbsLayout.CHANNEL_DESCRIPTOR);
    }

    @Override
    public String describe(int status) {
        return verbs.statusText(status);
    }

    @Override
    public void close() {
        if (shared != 0) {
            verbs.destroySharedQueue(shared);
        }
        if (receives != 0) {
            verbs.destroyCompletionQueue(receives);
        }
        if (sends != 0) {
            verbs.destroyCompletionQueue(sends);
        }
        if (channel != 0) {
            verbs.destroyChannel(channel);
        }
        results.close();
    }
}
