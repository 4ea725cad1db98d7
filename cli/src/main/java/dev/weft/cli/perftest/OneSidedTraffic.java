package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * What puts, gets and atomics share. Their target gets no completions, so it polls one byte, the signal:
 * the message's last as in ucx_perftest, or with {@code --verify} the one after it. A 1 there ends a one-way round.
 */
abstract class OneSidedTraffic extends Traffic {
    static final byte LAST = 1;

    private static final VarHandle BYTE = JAVA_BYTE.varHandle().withInvokeExactBehavior();

    /** Reading the signal takes its cache line from the peer that is being measured, so it is done rarely. */
    private static final int POLLS_BETWEEN_LOOKS = 4096;

    final MemorySegment target;
    final RemoteRegion remote;
    final long signalOffset;

    OneSidedTraffic(
            Connection connection, Parameters parameters, Buffers buffers, MemorySegment target, RemoteRegion remote) {
        super(connection, parameters, buffers);
        this.target = target;
        this.remote = remote;
        signalOffset = regionLength(parameters) - 1;
    }

    static long regionLength(Parameters parameters) {
        return parameters.length() + (parameters.has(Flag.VERIFY) ? 1 : 0);
    }

    @Override
    void prepare() {
        target.set(JAVA_BYTE, signalOffset, (byte) 0);
    }

    @Override
    void receive() {}

    @Override
    void awaitReceived() {}

    @Override
    void finishSending() {
        sends.drain();
        endpoint.fence();
        signalLast();
    }

    @Override
    void finishReceiving(long iterations) {
        int polls = sleeps() ? 1 : POLLS_BETWEEN_LOOKS;
        while (signal() != LAST) {
            for (int count = 0; count < polls; count++) {
                idle();
            }
        }
    }

    void signalLast() {
        putSignal(LAST);
    }

    final void putSignal(byte value) {
        Slot slot = sends.next();
        slot.memory.set(JAVA_BYTE, length, value);
        remote.put(slot.memory, length, 1, signalOffset, slot.request);
    }

    final byte signal() {
        return (byte) BYTE.getAcquire(target, signalOffset);
    }

    final void idle() {
        if (sleeps()) {
            connection.idle();
        } else {
            connection.poll();
        }
    }

    /** A direct write into mapped memory does not wake a sleeping worker, so its target must poll. */
    private boolean sleeps() {
        return connection.sleeps && !remote.isDirect();
    }
}
