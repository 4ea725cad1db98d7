package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;

/** A queue pair in {@link SimulatedRdma}. A request to a pair that is gone or stopped simply gets no answer. */
final class SimulatedQueuePair implements QueuePair {
    private static final int FIRST_NUMBER = 0x12_34FE;
    private static final int INLINE_LIMIT = 64;
    private static final int WAITING = -1;

    // A posted request is copied with its SGE and inline data, since the caller reuses its own.
    private static final int SGE = WorkLayout.SEND_SIZE;
    private static final int INLINE = SGE + WorkLayout.SGE_SIZE;
    private static final int STRIDE = INLINE + INLINE_LIMIT;

    boolean closed;
    boolean stopped;

    /** How many more requests it takes before it refuses one. */
    long postsBeforeRefusal = Long.MAX_VALUE;

    private final SimulatedRdma network;
    private final SimulatedQueues queues;
    private final int depth;
    private final int number;
    private final Scratch requests;
    private SimulatedQueuePair peer;
    private boolean readable = true;
    private long posted;
    private long done;

    /** A device frees a request's slot only with a completion, its own or a later one. */
    private long freed;

    SimulatedQueuePair(SimulatedRdma network, SimulatedQueues queues, int depth) {
        this.network = network;
        this.queues = queues;
        this.depth = depth;
        number = FIRST_NUMBER + network.pairs.size();
        requests = Scratch.of(depth * STRIDE);
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public int inlineLimit() {
        return INLINE_LIMIT;
    }

    @Override
    public void connect(DeviceAddress address, int peerNumber) {
        synchronized (network) {
            peer = network.pairs.get(peerNumber - FIRST_NUMBER);
            network.run();
        }
    }

    @Override
    public long post(long first) {
        synchronized (network) {
            network.require(peer != null && !closed, "a request was posted to a pair that cannot send");
            network.posts++;
            long request = first;
            for (;
                    request != 0 && postsBeforeRefusal-- > 0;
                    request = Memory.getLong(request + WorkLayout.REQUEST_NEXT)) {
                network.require(posted - freed < depth, "a send queue overflowed");
                take(request, slot(posted++));
            }
            run();
            return request;
        }
    }

    private void take(long request, long copy) {
        Memory.copy(request, copy, WorkLayout.SEND_SIZE);
        Memory.copy(Memory.getLong(request + WorkLayout.REQUEST_SGE_LIST), copy + SGE, WorkLayout.SGE_SIZE);
        if (has(copy, WorkLayout.FLAG_INLINE)) {
            network.require(length(copy) <= INLINE_LIMIT, "too much data was inline");
            Memory.copy(Memory.getLong(copy + SGE), copy + INLINE, Math.min(length(copy), INLINE_LIMIT));
        }
        network.operations[Memory.getInt(copy + WorkLayout.SEND_OPERATION)]++;
        network.signalled += has(copy, WorkLayout.FLAG_SIGNALLED) ? 1 : 0;
    }

    void run() {
        while (done < posted && !closed) {
            long request = slot(done);
            int status = stopped ? WorkLayout.STATUS_FLUSHED : execute(request);
            if (status == WAITING) {
                return;
            }
            done++;
            stopped |= status != 0;
            if (status != 0 || has(request, WorkLayout.FLAG_SIGNALLED)) {
                freed = done;
                queues.sends.add(Memory.getLong(request + WorkLayout.REQUEST_ID), status, 0, number);
            }
        }
    }

    private int execute(long request) {
        if (network.isBlocked() || peer.closed || peer.stopped || peer.peer != this) {
            return WAITING;
        }
        int operation = Memory.getInt(request + WorkLayout.SEND_OPERATION);
        int length = length(request);
        boolean outgoing = operation == WorkLayout.OPERATION_SEND || operation == WorkLayout.OPERATION_WRITE;
        long local = length == 0 || has(request, WorkLayout.FLAG_INLINE)
                ? request + INLINE
                : network.translate(
                        Memory.getInt(request + SGE + WorkLayout.SGE_LOCAL_KEY),
                        false,
                        Memory.getLong(request + SGE + WorkLayout.SGE_ADDRESS),
                        length,
                        outgoing ? 0 : MemoryRegion.ACCESS_LOCAL_WRITE);
        if (local == 0) {
            return WorkLayout.STATUS_LOCAL_PROTECTION;
        }
        if (operation == WorkLayout.OPERATION_SEND) {
            return peer.queues.receive(local, length, peer.number) ? 0 : WAITING;
        }
        int status = length == 0 ? 0 : access(request, operation, local, length);
        peer.stopped |= status != 0;
        return status;
    }

    private int access(long request, int operation, long local, int length) {
        int needed = switch (operation) {
            case WorkLayout.OPERATION_WRITE -> MemoryRegion.ACCESS_REMOTE_WRITE;
            case WorkLayout.OPERATION_READ -> MemoryRegion.ACCESS_REMOTE_READ;
            default -> MemoryRegion.ACCESS_REMOTE_ATOMIC;
        };
        boolean atomic = needed == MemoryRegion.ACCESS_REMOTE_ATOMIC;
        int key = Memory.getInt(request + (atomic ? WorkLayout.SEND_ATOMIC_KEY : WorkLayout.SEND_REMOTE_KEY));
        long remote =
                network.translate(key, true, Memory.getLong(request + WorkLayout.SEND_REMOTE_ADDRESS), length, needed);
        if (operation == WorkLayout.OPERATION_READ && !peer.readable) {
            return WorkLayout.STATUS_REMOTE_INVALID;
        }
        if (remote == 0) {
            return WorkLayout.STATUS_REMOTE_ACCESS;
        }
        if (operation == WorkLayout.OPERATION_WRITE) {
            Memory.copy(local, remote, length);
            return 0;
        }
        Memory.copy(remote, local, length);
        long operand = Memory.getLong(request + WorkLayout.SEND_ATOMIC_OPERAND);
        if (operation == WorkLayout.OPERATION_FETCH_AND_ADD) {
            Memory.putLong(remote, Memory.getLong(remote) + operand);
        } else if (atomic && Memory.getLong(remote) == operand) {
            Memory.putLong(remote, Memory.getLong(request + WorkLayout.SEND_ATOMIC_REPLACEMENT));
        }
        return 0;
    }

    @Override
    public void disableRemoteReads() {
        synchronized (network) {
            readable = false;
        }
    }

    @Override
    public void stop() {
        synchronized (network) {
            stopped = true;
            run();
        }
    }

    @Override
    public void close() {
        synchronized (network) {
            network.require(!closed, "a queue pair was destroyed twice");
            closed = true;
            requests.close();
        }
    }

    private long slot(long count) {
        return requests.address() + count % depth * STRIDE;
    }

    private static boolean has(long request, int flag) {
        return (Memory.getInt(request + WorkLayout.SEND_FLAGS) & flag) != 0;
    }

    private static int length(long request) {
        return Memory.getInt(request + WorkLayout.REQUEST_SGE_COUNT) == 0
                ? 0
                : Memory.getInt(request + SGE + WorkLayout.SGE_LENGTH);
    }
}
