package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.Atomic;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;

/** Atomics on one word. As in ucx_perftest they leave it at 0; with {@code --verify} each raises it by one. */
final class AtomicTraffic extends OneSidedTraffic {
    private final Command command;
    private final boolean wide;
    private final Atomic add;
    private final Atomic swap;

    AtomicTraffic(
            Connection connection, Parameters parameters, Buffers buffers, MemorySegment target, RemoteRegion remote) {
        super(connection, parameters, buffers, target, remote);
        command = parameters.kind().command;
        wide = length == Long.BYTES;
        add = wide ? Atomic.ADD_64 : Atomic.ADD_32;
        swap = wide ? Atomic.SWAP_64 : Atomic.SWAP_32;
    }

    @Override
    void send() {
        Slot slot = sends.next();
        if (!verifies) {
            change(0, 0, slot.request);
            return;
        }
        if (command != Command.ADD) {
            slot.expectValue(narrowed(sent));
        }
        change(sent, ++sent, slot.request);
        endpoint.fence();
    }

    @Override
    void signalLast() {
        if (verifies) {
            super.signalLast();
        } else {
            change(0, (long) LAST << (Byte.SIZE * signalOffset), sends.next().request);
        }
    }

    @Override
    void finishReceiving(long iterations) {
        super.finishReceiving(iterations);
        received += iterations;
        long word = wide ? target.get(JAVA_LONG, 0) : target.get(JAVA_INT, 0);
        if (verifies && word != narrowed(received)) {
            throw new Failure("the word is " + word + " after " + received + " atomics that each raise it by one");
        }
    }

    private void change(long from, long to, Request request) {
        if (command == Command.ADD) {
            remote.update(add, 0, to - from, request);
        } else if (command == Command.FETCH_ADD) {
            remote.fetch(add, 0, to - from, request);
        } else if (command == Command.SWAP) {
            remote.fetch(swap, 0, to, request);
        } else if (wide) {
            remote.compareAndSwap64(0, from, to, request);
        } else {
            remote.compareAndSwap32(0, (int) from, (int) to, request);
        }
    }

    private long narrowed(long value) {
        return wide ? value : (int) value;
    }
}
