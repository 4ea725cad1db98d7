package dev.weft.model;

import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Compares a stream with one array, a count of the bytes sent and a count of those taken. */
class StreamModelTest {
    private static final int MOST_STEPS = 40;
    private static final int LONGEST = 3000;
    private static final MemorySegment BYTES = pattern(MOST_STEPS * LONGEST, 1);

    enum Action {
        SEND,
        GATHER,
        RECEIVE,
        RECEIVE_FULLY
    }

    record Step(Action action, int length) {}

    private record Waiting(Request request, MemorySegment buffer, boolean fully) {}

    @Provide
    Arbitrary<List<Step>> scripts() {
        return Combinators.combine(
                        Arbitraries.of(Action.class), Arbitraries.integers().between(1, LONGEST))
                .as(Step::new)
                .list()
                .ofMaxSize(MOST_STEPS);
    }

    @Property(tries = 300, seed = "2", edgeCases = EdgeCasesMode.NONE)
    void aStreamFollowsTheModel_U12(@ForAll long seed, @ForAll("scripts") List<Step> script) {
        ArrayDeque<Waiting> waiting = new ArrayDeque<>();
        long sent = 0;
        long taken = 0;
        try (WorkerPair pair = new WorkerPair(seed)) {
            for (Step step : script) {
                MemorySegment next = BYTES.asSlice(sent, step.length);
                MemorySegment buffer = blank(step.length);
                long ready = waiting.isEmpty() ? sent - taken : 0;
                switch (step.action) {
                    case SEND -> pair.out.stream().send(next);
                    case GATHER -> pair.out.stream().send(pieces(next), pair.sender.newRequest());
                    case RECEIVE -> waiting.add(new Waiting(pair.back.stream().receive(buffer), buffer, false));
                    case RECEIVE_FULLY ->
                        waiting.add(new Waiting(pair.back.stream().receiveFully(buffer), buffer, true));
                }
                sent += step.action == Action.SEND || step.action == Action.GATHER ? step.length : 0;
                pair.settle();

                while (!waiting.isEmpty() && sent - taken >= needed(waiting.element())) {
                    Waiting done = waiting.remove();
                    long room = done.buffer.byteSize();
                    assertThat(done.request.status()).isEqualTo(Status.OK);
                    // A receive that had to wait may end with the first frame; one that did not takes all it can.
                    assertThat(done.request.length())
                            .isBetween(Math.max(needed(done), Math.min(room, ready)), Math.min(room, sent - taken));
                    assertPrefix(done.buffer, BYTES.asSlice(taken, done.request.length()));
                    taken += done.request.length();
                }
                assertThat(waiting).noneMatch(receive -> receive.request.isDone());
                assertThat(pair.back.stream().available()).isEqualTo(waiting.isEmpty() ? sent - taken : 0);
            }
        }
    }

    private static long needed(Waiting receive) {
        return receive.fully ? receive.buffer.byteSize() : 1;
    }
}
