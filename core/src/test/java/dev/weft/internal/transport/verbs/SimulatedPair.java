package dev.weft.internal.transport.verbs;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.VerbsLayout;

/** A queue pair in {@link SimulatedRdma}. A request to a pair that is gone or stopped simply gets no answer. */
final class SimulatedPair implements Hardware.QueuePair {
    private static final int FIRST_NUMBER = 0x12_34FE;
    private static final int INLINE_LIMIT = 64;
    private static final int WAITING = -1;

    // A posted request is copied with its piece and inline data, since the caller reuses its own.
    private static final int PIECE = VerbsLayout.SEND_SIZE;
    private static final int INLINE = PIECE + VerbsLayout.PIECE_SIZE;
    private static final int STRIDE = INLINE + INLINE_LIMIT;

    boolean closed;
    boolean halted;

    /** How many more requests it takes before it refuses one. */
    long willingness = Long.MAX_VALUE;

    private final SimulatedRdma network;
    private final SimulatedQueues queues;
    private final int depth;
    private final int number;
    private final Scratch requests;
    private SimulatedPair peer;
    private boolean readable = true;
    private long posted;
    private long done;

    /** A device frees a request's slot only with a completion, its own or a later one. */
    private long freed;

    SimulatedPair(SimulatedRdma network, SimulatedQueues queues, int depth) {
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
            for (; request != 0 && willingness-- > 0; request = Memory.getLong(request + VerbsLayout.REQUEST_NEXT)) {
                network.require(posted - freed < depth, "a send queue overflowed");
                take(request, slot(posted++));
            }
            run();
            return request;
        }
    }

    private void take(long request, long copy) {
        Memory.copy(request, copy, VerbsLayout.SEND_SIZE);
        Memory.copy(Memory.getLong(request + VerbsLayout.REQUEST_PIECES), copy + PIECE, VerbsLayout.PIECE_SIZE);
        if (has(copy, VerbsLayout.FLAG_INLINE)) {
            network.require(length(copy) <= INLINE_LIMIT, "too much data was inline");
            Memory.copy(Memory.getLong(copy + PIECE), copy + INLINE, Math.min(length(copy), INLINE_LIMIT));
        }
        network.operations[Memory.getInt(copy + VerbsLayout.SEND_OPERATION)]++;
        network.signalled += has(copy, VerbsLayout.FLAG_SIGNALLED) ? 1 : 0;
    }

    void run() {
        while (done < posted && !closed) {
            long request = slot(done);
            int status = halted ? VerbsLayout.STATUS_FLUSHED : execute(request);
            if (status == WAITING) {
                return;
            }
            done++;
            halted |= status != 0;
            if (status != 0 || has(request, VerbsLayout.FLAG_SIGNALLED)) {
                freed = done;
                queues.sends.add(Memory.getLong(request + VerbsLayout.REQUEST_ID), status, 0, number);
            }
        }
    }

    private int execute(long request) {
        if (network.isBlocked() || peer.closed || peer.halted || peer.peer != this) {
            return WAITING;
        }
        int operation = Memory.getInt(request + VerbsLayout.SEND_OPERATION);
        int length = length(request);
        boolean outgoing = operation == VerbsLayout.OPERATION_SEND || operation == VerbsLayout.OPERATION_WRITE;
        long local = length == 0 || has(request, VerbsLayout.FLAG_INLINE)
                ? request + INLINE
                : network.translate(
                        Memory.getInt(request + PIECE + VerbsLayout.PIECE_KEY),
                        false,
                        Memory.getLong(request + PIECE + VerbsLayout.PIECE_ADDRESS),
                        length,
                        outgoing ? 0 : VerbsLayout.ACCESS_LOCAL_WRITE);
        if (local == 0) {
            return VerbsLayout.STATUS_LOCAL_PROTECTION;
        }
        if (operation == VerbsLayout.OPERATION_SEND) {
            return peer.queues.receive(local, length, peer.number) ? 0 : WAITING;
        }
        int status = length == 0 ? 0 : access(request, operation, local, length);
        peer.halted |= status != 0;
        return status;
    }

    private int access(long request, int operation, long local, int length) {
        int needed = switch (operation) {
            case VerbsLayout.OPERATION_WRITE -> VerbsLayout.ACCESS_REMOTE_WRITE;
            case VerbsLayout.OPERATION_READ -> VerbsLayout.ACCESS_REMOTE_READ;
            default -> VerbsLayout.ACCESS_REMOTE_ATOMIC;
        };
        boolean atomic = needed == VerbsLayout.ACCESS_REMOTE_ATOMIC;
        int key = Memory.getInt(request + (atomic ? VerbsLayout.SEND_ATOMIC_KEY : VerbsLayout.SEND_REMOTE_KEY));
        long remote =
                network.translate(key, true, Memory.getLong(request + VerbsLayout.SEND_REMOTE_ADDRESS), length, needed);
        if (operation == VerbsLayout.OPERATION_READ && !peer.readable) {
            return VerbsLayout.STATUS_REMOTE_INVALID;
        }
        if (remote == 0) {
            return VerbsLayout.STATUS_REMOTE_ACCESS;
        }
        if (operation == VerbsLayout.OPERATION_WRITE) {
            Memory.copy(local, remote, length);
            return 0;
        }
        Memory.copy(remote, local, length);
        long operand = Memory.getLong(request + VerbsLayout.SEND_ATOMIC_OPERAND);
        if (operation == VerbsLayout.OPERATION_FETCH_AND_ADD) {
            Memory.putLong(remote, Memory.getLong(remote) + operand);
        } else if (atomic && Memory.getLong(remote) == operand) {
            Memory.putLong(remote, Memory.getLong(request + VerbsLayout.SEND_ATOMIC_REPLACEMENT));
        }
        return 0;
    }

    @Override
    public void forbidReads() {
        synchronized (network) {
            readable = false;
        }
    }

    @Override
    public void halt() {
        synchronized (network) {
            halted = true;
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
        return (Memory.getInt(request + VerbsLayout.SEND_FLAGS) & flag) != 0;
    }

    private static int length(long request) {
        return Memory.getInt(request + VerbsLayout.REQUEST_PIECE_COUNT) == 0
                ? 0
                : Memory.getInt(request + PIECE + VerbsLayout.PIECE_LENGTH);
    }
}
