package dev.weft.cli.check;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongBinaryOperator;

/** Checks puts, flushes, gets and atomics, by each end on the other's window. */
final class RemoteAccesses {
    private static final List<Integer> LENGTHS = List.of(7, 5001, 100_001);

    /** The atomics' words come first in the window. */
    private static final int FIRST_OFFSET = 64;

    private static final List<Arithmetic> ATOMICS = List.of(
            new Arithmetic(Atomic.SWAP_32, Atomic.SWAP_64, (_, operand) -> operand),
            new Arithmetic(Atomic.ADD_32, Atomic.ADD_64, Long::sum),
            new Arithmetic(Atomic.AND_32, Atomic.AND_64, (word, operand) -> word & operand),
            new Arithmetic(Atomic.OR_32, Atomic.OR_64, (word, operand) -> word | operand),
            new Arithmetic(Atomic.XOR_32, Atomic.XOR_64, (word, operand) -> word ^ operand));

    private final Steps steps;
    private final Buffers buffers;
    private final Endpoint endpoint;
    private final RemoteRegion remote;

    private record Arithmetic(Atomic narrow, Atomic wide, LongBinaryOperator effect) {}

    /** One transfer each way, at the same offset of both windows. */
    private record Piece(MemorySegment buffer, MemorySegment inWindow, long offset, long ownSeed, long theirSeed) {}

    RemoteAccesses(Steps steps, Buffers buffers, Endpoint endpoint, RemoteRegion remote) {
        this.steps = steps;
        this.buffers = buffers;
        this.endpoint = endpoint;
        this.remote = remote;
    }

    void checkAll() {
        List<Piece> puts = pieces();
        steps.run(
                "put",
                () -> puts.forEach(piece ->
                        steps.await(remote.put(buffers.fill(piece.buffer(), piece.ownSeed()), piece.offset()))));
        steps.run("flush", () -> steps.await(endpoint.flush()));
        steps.run("put", () -> puts.forEach(piece -> buffers.check(piece.inWindow(), piece.theirSeed())));

        List<Piece> gets = pieces();
        steps.run("get", () -> gets.forEach(piece -> buffers.fill(piece.inWindow(), piece.ownSeed())));
        steps.run(
                "get",
                () -> gets.forEach(piece -> {
                    steps.await(remote.get(piece.buffer(), piece.offset()));
                    buffers.check(piece.buffer(), piece.theirSeed());
                }));

        checkAtomics("32-bit atomics", false);
        checkAtomics("64-bit atomics", true);
    }

    private List<Piece> pieces() {
        List<Piece> pieces = new ArrayList<>();
        long offset = FIRST_OFFSET;
        for (int length : LENGTHS) {
            for (MemorySegment buffer : buffers.ofEachKind(length)) {
                long seed = buffers.nextSeed();
                long own = steps.leads ? seed : ~seed;
                pieces.add(new Piece(buffer, buffers.window.memory().asSlice(offset, length), offset, own, ~own));
                offset += length;
            }
        }
        return pieces;
    }

    /** Each width has a word of its own, because a device's atomics need not be atomic towards a processor's. */
    private void checkAtomics(String step, boolean wide) {
        long offset = wide ? Long.BYTES : 0;
        long seed = buffers.nextSeed();
        long expected = steps.exchange(step, () -> Message.of(change(offset, wide, steps.leads ? seed : ~seed)))
                .number();
        MemorySegment window = buffers.window.memory();
        steps.run(
                step,
                () -> Bytes.checkValue(
                        "the word", wide ? window.get(JAVA_LONG, offset) : window.get(JAVA_INT, offset), expected));
    }

    /** Returns what the other end's word must be afterwards. */
    private long change(long offset, boolean wide, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        long word = 0;
        for (Arithmetic arithmetic : ATOMICS) {
            Atomic atomic = wide ? arithmetic.wide() : arithmetic.narrow();
            long operand = random.nextLong();
            Bytes.checkValue(
                    "the result of " + atomic,
                    steps.await(remote.fetch(atomic, offset, operand)).value(),
                    word);
            word = narrow(arithmetic.effect().applyAsLong(word, operand), wide);
            operand = random.nextLong();
            steps.await(remote.update(atomic, offset, operand));
            steps.await(endpoint.flush());
            word = narrow(arithmetic.effect().applyAsLong(word, operand), wide);
        }
        long replacement = narrow(random.nextLong(), wide);
        // The first comparison must fail and leave the word for the second.
        for (long comparand : new long[] {~word, word}) {
            Request swap = wide
                    ? remote.compareAndSwap64(offset, comparand, replacement)
                    : remote.compareAndSwap32(offset, (int) comparand, (int) replacement);
            Bytes.checkValue("the result of compare-and-swap", steps.await(swap).value(), word);
        }
        return replacement;
    }

    private static long narrow(long value, boolean wide) {
        return wide ? value : (int) value;
    }
}
