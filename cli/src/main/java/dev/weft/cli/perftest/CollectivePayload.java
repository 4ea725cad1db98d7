package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;

/** One rank's buffers in a collective test, the pattern that {@code --verify} sends, and the result that it expects. */
final class CollectivePayload {
    final MemorySegment send;
    final MemorySegment receive;

    private final Collective test;
    private final long block;
    private final int rank;
    private final int ranks;

    CollectivePayload(Collective test, long block, int rank, int ranks, LongFunction<MemorySegment> allocator) {
        this.test = test;
        this.block = block;
        this.rank = rank;
        this.ranks = ranks;
        send = allocator.apply(test.sendsBlockToEach() ? block * ranks : block);
        receive = allocator.apply(test.receivesBlockFromEach() ? block * ranks : block);
    }

    void fill(long iteration) {
        long message = message(iteration, rank);
        for (long position = 0; position < send.byteSize(); position++) {
            send.set(JAVA_BYTE, position, Payload.pattern(message, position));
        }
    }

    /** Throws unless the receive buffer holds this iteration's result. */
    void check(long iteration, int root) {
        if (!test.receives(rank == root)) {
            return;
        }
        long start = test.sendsBlockToEach() ? rank * block : 0;
        if (test.reduces()) {
            checkSums(iteration, start);
        } else if (test.receivesBlockFromEach()) {
            for (int source = 0; source < ranks; source++) {
                checkBlock(iteration, source, start, source * block);
            }
        } else {
            checkBlock(iteration, root, start, 0);
        }
    }

    private void checkBlock(long iteration, int source, long start, long offset) {
        long message = message(iteration, source);
        for (long index = 0; index < block; index++) {
            byte found = receive.get(JAVA_BYTE, offset + index);
            byte expected = Payload.pattern(message, start + index);
            if (found != expected) {
                throw wrong(iteration, "byte", offset + index, found & 0xFF, expected & 0xFF);
            }
        }
    }

    private void checkSums(long iteration, long start) {
        for (long offset = 0; offset < block; offset += Integer.BYTES) {
            int expected = 0;
            for (int source = 0; source < ranks; source++) {
                expected += intAt(message(iteration, source), start + offset);
            }
            int found = receive.get(JAVA_INT_UNALIGNED, offset);
            if (found != expected) {
                throw wrong(iteration, "the sum at byte", offset, found, expected);
            }
        }
    }

    /** Both supported processors are little-endian. */
    private static int intAt(long message, long position) {
        int value = 0;
        for (int index = 0; index < Integer.BYTES; index++) {
            value |= (Payload.pattern(message, position + index) & 0xFF) << (Byte.SIZE * index);
        }
        return value;
    }

    /** A pattern only adds its message's lowest byte, so a sum with one rank thrice could pass for that with its neighbours. */
    private long message(long iteration, int source) {
        return (iteration * ranks + source) << Byte.SIZE;
    }

    private Failure wrong(long iteration, String what, long position, int found, int expected) {
        return new Failure(String.format(
                "%s %d of iteration %d at rank %d is 0x%02x instead of 0x%02x",
                what, position, iteration, rank, found, expected));
    }
}
