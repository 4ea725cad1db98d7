package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.DeviceEvent;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** A queue pair in {@link SimulatedRdma}. A request to a pair that is gone or stopped simply gets no answer. */
final class SimulatedQueuePair implements QueuePair {
    static final int FIRST_NUMBER = 0x12_34FE;

    private static final int WAITING = -1;

    @SuppressWarnings("restricted")
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    // A posted request is copied with its SGE and inline data, since the caller reuses its own.
    private static final int SGE = WorkLayout.SEND_SIZE;
    private static final int INLINE = SGE + WorkLayout.SGE_SIZE;
    private static final int STRIDE = INLINE + SendPool.INLINE_LENGTH;

    boolean closed;
    boolean stopped;

    /** How many more requests it takes before it refuses one. */
    long postsBeforeRefusal = Long.MAX_VALUE;

    private final SimulatedRdma network;
    final SimulatedQueues queues;
    private final SimulatedQueues.Ring buffers;
    private final int inlineLimit;
    private final int depth;
    private final int number;
    private final Scratch requests;
    SimulatedQueuePair peer;
    private DeviceAddress peerAddress;
    boolean global;

    /** The id of the shared buffer that it had begun to fill when it stopped, or 0. */
    private long lastReceive;

    private boolean readable = true;
    private long posted;
    private long done;

    /** A device frees a request's slot only with a completion, its own or a later one. */
    private long freed;

    SimulatedQueuePair(SimulatedRdma network, SimulatedQueues queues, int depth, int inlineLimit) {
        this.inlineLimit = inlineLimit;
        buffers = queues.port.hasSharedQueue() ? queues.buffers : queues.new Ring(3 * SharedQueues.OWN_RECEIVES);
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
        return inlineLimit;
    }

    @Override
    public void connect(DeviceAddress address, int peerNumber, boolean global) {
        synchronized (network) {
            this.global = global;
            peerAddress = address;
            peer = network.pair(peerNumber);
            network.run();
        }
    }

    @Override
    public long postReceives(long first) {
        network.require(!queues.port.hasSharedQueue(), "a queue pair with a shared receive queue was given buffers");
        return queues.post(buffers, first);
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
            network.require(length(copy) <= inlineLimit, "too much data was inline");
            Memory.copy(Memory.getLong(copy + SGE), copy + INLINE, Math.min(length(copy), inlineLimit));
        }
        network.require(
                network.adapter != Adapter.IRDMA || length(copy) == Memory.getInt(copy + SGE + WorkLayout.SGE_LENGTH),
                "irdma reads the length of the first SGE even if there is none");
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
            if (status != 0) {
                enterErrorState();
            }
            if (status != 0 && !network.adapter.blamesExactly()) {
                for (; freed < done; status = WorkLayout.STATUS_FLUSHED) {
                    queues.sends.add(Memory.getLong(slot(freed++) + WorkLayout.REQUEST_ID), status, 0, number);
                }
                continue;
            }
            if (status != 0 || has(request, WorkLayout.FLAG_SIGNALLED)) {
                freed = done;
                queues.sends.add(Memory.getLong(request + WorkLayout.REQUEST_ID), status, 0, number);
            }
        }
    }

    private int execute(long request) {
        if (network.isBlocked() || !reachesPeer() || peer.closed || peer.stopped || peer.peer != this) {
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
            return peer.queues.receive(peer.buffers, local, length, peer.number) ? 0 : WAITING;
        }
        int status = length == 0 ? 0 : access(request, operation, local, length);
        if (status != 0) {
            peer.queues.device.raise(new DeviceEvent(DeviceEvent.Kind.QUEUE_PAIR_FAILED, peer.number));
            peer.enterErrorState();
        }
        return status;
    }

    /** Tells whether the fabric forwards this pair's packets. */
    private boolean reachesPeer() {
        RdmaPort own = queues.port;
        RdmaPort theirs = peer.queues.port;
        boolean member = !network.adapter.isInfiniband()
                || (own.partitionIndex() == theirs.partitionIndex()
                        && own.address().partition() >= 0x8000);
        return global
                && member
                && own.number() == theirs.number()
                && own.number() != network.brokenPort
                && peerAddress.lid() == theirs.address().lid();
    }

    /** Takes the worst case: a message was arriving, and its buffer comes back only after a while. */
    private void enterErrorState() {
        if (stopped) {
            return;
        }
        stopped = true;
        if (!queues.port.hasSharedQueue()) {
            while (!buffers.isEmpty()) {
                queues.receives.add(takeBuffer(), WorkLayout.STATUS_FLUSHED, 0, number);
            }
        } else if (peer != null) {
            lastReceive = buffers.isEmpty() ? 0 : takeBuffer();
            queues.device.raise(new DeviceEvent(DeviceEvent.Kind.LAST_RECEIVE, number));
        }
    }

    private long takeBuffer() {
        long id = buffers.remove();
        buffers.remove();
        buffers.remove();
        return id;
    }

    void flushLastReceive() {
        if (lastReceive != 0) {
            queues.receives.add(lastReceive, WorkLayout.STATUS_FLUSHED, 0, number);
            lastReceive = 0;
        }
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
        network.require(!atomic || queues.port.hasAtomics(), "a device without atomics was given one");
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
        long operand = Memory.getLong(request + WorkLayout.SEND_ATOMIC_OPERAND);
        long replacement = Memory.getLong(request + WorkLayout.SEND_ATOMIC_REPLACEMENT);
        if (!atomic) {
            Memory.copy(remote, local, length);
        } else if (operation == WorkLayout.OPERATION_FETCH_AND_ADD) {
            Memory.putLong(local, (long) WORD.getAndAdd(ALL, remote, operand));
        } else {
            Memory.putLong(local, (long) WORD.compareAndExchange(ALL, remote, operand, replacement));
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
            enterErrorState();
            run();
        }
    }

    @Override
    public void close() {
        synchronized (network) {
            network.require(!closed, "a queue pair was destroyed twice");
            closed = true;
            network.lostBuffers += lastReceive == 0 ? 0 : 1;
            queues.device.dropEventsOf(number);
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
