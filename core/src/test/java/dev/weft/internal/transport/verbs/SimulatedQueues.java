package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Signal;

/** One worker's queues in {@link SimulatedRdma}. */
final class SimulatedQueues implements SharedQueues {
    final Completions sends;
    final Completions receives;
    final SimulatedDevice device;
    final RdmaPort port;
    private final SimulatedRdma network;
    private final Signal channel = Signal.event();

    /** The posted receives: an id, an address and a length each. */
    final Ring buffers;

    /** A bounded queue of numbers. */
    final class Ring {
        private final long[] values;
        private long head;
        private long tail;

        Ring(int capacity) {
            values = new long[capacity];
        }

        boolean isEmpty() {
            return head == tail;
        }

        void add(long value) {
            network.require(tail - head < values.length, "a queue overflowed");
            values[(int) (tail++ % values.length)] = value;
        }

        long remove() {
            return values[(int) (head++ % values.length)];
        }
    }

    /** A completion queue. */
    final class Completions {
        private final Ring entries;
        private boolean armed;

        Completions(int capacity) {
            entries = new Ring(4 * capacity);
        }

        void add(long id, int status, int length, int pair) {
            entries.add(id);
            entries.add(status);
            entries.add(length);
            entries.add(pair);
            if (armed) {
                armed = false;
                channel.raise();
            }
        }

        int poll(long completions, int limit) {
            synchronized (network) {
                int count = 0;
                for (; count < limit && !entries.isEmpty(); count++) {
                    long completion = completions + (long) count * WorkLayout.COMPLETION_SIZE;
                    Memory.putLong(completion + WorkLayout.COMPLETION_ID, entries.remove());
                    Memory.putInt(completion + WorkLayout.COMPLETION_STATUS, (int) entries.remove());
                    Memory.putInt(completion + WorkLayout.COMPLETION_LENGTH, (int) entries.remove());
                    Memory.putInt(completion + WorkLayout.COMPLETION_QUEUE_PAIR, (int) entries.remove());
                }
                return count;
            }
        }
    }

    SimulatedQueues(
            SimulatedRdma network, SimulatedDevice device, RdmaPort port, int sendCompletions, int receiveBuffers) {
        this.network = network;
        this.device = device;
        this.port = port;
        sends = new Completions(sendCompletions);
        receives = new Completions(port.hasSharedQueue() ? receiveBuffers : 2 * receiveBuffers);
        buffers = new Ring(3 * receiveBuffers);
    }

    /** Returns false if no buffer is posted. */
    boolean receive(Ring buffers, long message, int length, int pair) {
        if (buffers.isEmpty()) {
            return false;
        }
        long id = buffers.remove();
        long buffer = buffers.remove();
        long capacity = buffers.remove();
        network.require(length <= capacity, "a message was longer than its buffer");
        Memory.copy(message, buffer, Math.min(length, capacity));
        receives.add(id, 0, length, pair);
        return true;
    }

    @Override
    public QueuePair openQueuePair(int depth, int inlineLength) {
        synchronized (network) {
            if (inlineLength > network.adapter.inlineLimit || !network.makesQueuePairs) {
                throw new WeftException(Status.IO_ERROR.withDetail("cannot make a queue pair"));
            }
            network.pairs.add(new SimulatedQueuePair(network, this, depth, inlineLength));
            return network.pairs.getLast();
        }
    }

    @Override
    public int pollSends(long completions, int limit) {
        return sends.poll(completions, limit);
    }

    @Override
    public int pollReceives(long completions, int limit) {
        return receives.poll(completions, limit);
    }

    @Override
    public long postReceives(long first) {
        network.require(port.hasSharedQueue(), "a device without a shared receive queue was given buffers for it");
        return post(buffers, first);
    }

    long post(Ring buffers, long first) {
        synchronized (network) {
            for (long request = first; request != 0; request = Memory.getLong(request + WorkLayout.REQUEST_NEXT)) {
                long sge = Memory.getLong(request + WorkLayout.REQUEST_SGE_LIST);
                int length = Memory.getInt(sge + WorkLayout.SGE_LENGTH);
                long buffer = network.translate(
                        Memory.getInt(sge + WorkLayout.SGE_LOCAL_KEY),
                        false,
                        Memory.getLong(sge + WorkLayout.SGE_ADDRESS),
                        length,
                        MemoryRegion.ACCESS_LOCAL_WRITE);
                if (buffer == 0) {
                    network.require(false, "a receive buffer was not registered");
                    return request;
                }
                buffers.add(Memory.getLong(request + WorkLayout.REQUEST_ID));
                buffers.add(buffer);
                buffers.add(length);
            }
            network.run();
            return 0;
        }
    }

    @Override
    public void requestEvents() {
        synchronized (network) {
            sends.armed = true;
            receives.armed = true;
        }
    }

    @Override
    public void clearEvents() {
        channel.clear();
    }

    @Override
    public int descriptor() {
        return channel.descriptor();
    }

    @Override
    public String describe(int status) {
        return "status " + status;
    }

    @Override
    public void close() {
        channel.close();
    }
}
