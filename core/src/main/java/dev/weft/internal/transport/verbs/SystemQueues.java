package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.SystemAdapter.check;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;

/** One worker's queues in libibverbs. */
final class SystemQueues implements Hardware.Queues {
    final SystemAdapter adapter;
    final Port port;
    final Ibverbs.DataPath dataPath;

    /** For the results of calls that return them by pointer. */
    final Scratch results = Scratch.of(2 * Long.BYTES);

    long sends;
    long receives;
    long shared;
    private final Ibverbs verbs;
    private long channel;

    SystemQueues(SystemAdapter adapter, Port port, int sendCompletions, int receiveBuffers) {
        this.adapter = adapter;
        this.port = port;
        verbs = adapter.verbs;
        dataPath = new Ibverbs.DataPath(adapter.context);
        try (Scratch attributes = Scratch.of(VerbsLayout.SHARED_QUEUE_SIZE)) {
            channel = check(verbs.createChannel(adapter.context), "cannot make a completion channel");
            sends = completionQueue(sendCompletions);
            receives = completionQueue(receiveBuffers);
            Memory.putInt(attributes.address() + VerbsLayout.SHARED_QUEUE_REQUESTS, receiveBuffers);
            Memory.putInt(attributes.address() + VerbsLayout.SHARED_QUEUE_PIECES, 1);
            shared = check(
                    verbs.createSharedQueue(adapter.domain, attributes.address()),
                    "cannot make a shared receive queue");
        } catch (WeftException failure) {
            close();
            throw failure;
        }
    }

    private long completionQueue(int entries) {
        return check(verbs.createCompletionQueue(adapter.context, entries, channel), "cannot make a completion queue");
    }

    @Override
    public Hardware.QueuePair openPair(int depth, int inlineLength) {
        return new SystemPair(this, depth, inlineLength);
    }

    // A queue that cannot be polled has stopped with its device, and its lanes end by their lifelines and timeouts.
    @Override
    public int pollSends(long completions, int most) {
        return Math.max(0, dataPath.poll(sends, completions, most));
    }

    @Override
    public int pollReceives(long completions, int most) {
        return Math.max(0, dataPath.poll(receives, completions, most));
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
