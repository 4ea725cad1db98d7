package dev.weft.model;

import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Compares tag matching with two plain lists that are searched from the front. */
class MatchingModelTest {
    enum Action {
        SEND,
        RECEIVE,
        PROBE,
        CLAIM,
        CANCEL
    }

    record Step(Action action, long tag, long mask, int length) {}

    private record Sent(long tag, MemorySegment bytes) {}

    private record Posted(Step step, MemorySegment buffer, Request request) {}

    @Provide
    Arbitrary<List<Step>> scripts() {
        return Combinators.combine(
                        Arbitraries.of(Action.class),
                        Arbitraries.of(0L, 1L, 2L, 3L, 1L << 32, Long.MIN_VALUE),
                        Arbitraries.of(Worker.MASK_EXACT, Worker.MASK_ANY, 1L, ~1L),
                        Arbitraries.integers().between(0, 20_000))
                .as(Step::new)
                .list()
                .ofMaxSize(60);
    }

    @Property(tries = 300, seed = "1", edgeCases = EdgeCasesMode.NONE)
    void matchingFollowsTheModel_U1_U2_U3(@ForAll long seed, @ForAll("scripts") List<Step> script) {
        List<Sent> unexpected = new ArrayList<>();
        List<Posted> posted = new ArrayList<>();
        try (WorkerPair pair = new WorkerPair(seed)) {
            int number = 0;
            for (Step step : script) {
                Sent earliest = first(unexpected, sent -> matches(step, sent.tag));
                switch (step.action) {
                    case SEND -> {
                        unexpected.add(new Sent(step.tag, pattern(step.length, number++)));
                        pair.out.send(unexpected.getLast().bytes, step.tag);
                    }
                    case RECEIVE -> {
                        posted.add(new Posted(step, blank(step.length), pair.receiver.newRequest()));
                        Posted receive = posted.getLast();
                        pair.receiver.receive(receive.buffer, 0, step.length, step.tag, step.mask, receive.request);
                    }
                    case PROBE -> probe(pair, step, earliest);
                    case CLAIM -> {
                        claim(pair, step, earliest);
                        unexpected.remove(earliest);
                    }
                    case CANCEL -> {
                        if (!posted.isEmpty()) {
                            Request victim = posted.remove(step.length % posted.size()).request;
                            victim.cancel();
                            assertThat(victim.status()).isEqualTo(Status.CANCELLED);
                        }
                    }
                }
                pair.settle();
                pairUp(posted, unexpected);
                assertThat(posted).noneMatch(receive -> receive.request.isDone());
                assertThat(pair.receiver.statistics()).containsEntry("unexpectedMessages", (long) unexpected.size());
            }
        }
    }

    /** A step adds one entry to lists in which nothing matched, so at most one pair can form. */
    private static void pairUp(List<Posted> posted, List<Sent> unexpected) {
        for (Posted receive : posted) {
            Sent message = first(unexpected, sent -> matches(receive.step, sent.tag));
            if (message != null) {
                assertReceived(receive.request, receive.buffer, message);
                posted.remove(receive);
                unexpected.remove(message);
                return;
            }
        }
    }

    private static void probe(WorkerPair pair, Step step, Sent earliest) {
        Request found = pair.receiver.newRequest();
        assertThat(pair.receiver.probe(step.tag, step.mask, found)).isEqualTo(earliest != null);
        if (earliest != null) {
            assertThat(List.of(found.tag(), found.length())).containsExactly(earliest.tag, earliest.bytes.byteSize());
        }
    }

    private static void claim(WorkerPair pair, Step step, Sent earliest) {
        TaggedMessage claimed = pair.receiver.claim(step.tag, step.mask);
        assertThat(claimed != null).isEqualTo(earliest != null);
        if (claimed != null) {
            MemorySegment buffer = blank(step.length);
            Request receive = claimed.receive(buffer);
            pair.settle();
            assertReceived(receive, buffer, earliest);
        }
    }

    private static void assertReceived(Request receive, MemorySegment buffer, Sent message) {
        long placed = Math.min(buffer.byteSize(), message.bytes.byteSize());
        long overflow = message.bytes.byteSize() - placed;
        assertThat(receive)
                .extracting(Request::status, Request::tag, Request::length, Request::overflow)
                .containsExactly(overflow > 0 ? Status.TRUNCATED : Status.OK, message.tag, placed, overflow);
        assertPrefix(buffer, message.bytes.asSlice(0, placed));
    }

    private static boolean matches(Step receive, long tag) {
        return ((receive.tag ^ tag) & receive.mask) == 0;
    }

    private static Sent first(List<Sent> messages, Predicate<Sent> condition) {
        return messages.stream().filter(condition).findFirst().orElse(null);
    }
}
