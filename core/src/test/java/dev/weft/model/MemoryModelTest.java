package dev.weft.model;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.testing.AtomicModel;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Compares fenced puts, gets and atomics, some of them out of bounds, with the same changes to a local array. */
class MemoryModelTest {
    private static final int LENGTH = 4096;

    enum Action {
        PUT,
        GET,
        UPDATE,
        FETCH,
        COMPARE_AND_SWAP
    }

    record Step(Action action, int offset, int length, Atomic atomic, long operand) {}

    @Provide
    Arbitrary<List<Step>> scripts() {
        return Combinators.combine(
                        Arbitraries.of(Action.class),
                        Arbitraries.integers().between(0, LENGTH),
                        Arbitraries.integers().between(0, LENGTH),
                        Arbitraries.of(AtomicModel.ATOMICS),
                        Arbitraries.longs())
                .as(Step::new)
                .list()
                .ofMaxSize(40);
    }

    @Property(tries = 300, seed = "3", edgeCases = EdgeCasesMode.NONE)
    void remoteMemoryFollowsTheModel_G3(@ForAll long seed, @ForAll("scripts") List<Step> script) {
        MemorySegment model = pattern(LENGTH, 1);
        try (WorkerPair pair = new WorkerPair(seed)) {
            Region region = pair.receiverContext.register(pattern(LENGTH, 1), Access.ALL);
            RemoteRegion remote = pair.out.remoteRegion(region.key());
            List<Runnable> checks = new ArrayList<>();
            for (Step step : script) {
                checks.add(
                        step.action == Action.PUT || step.action == Action.GET
                                ? transfer(step, remote, model)
                                : atomic(step, remote, model));
                pair.out.fence();
            }
            pair.settle();
            checks.forEach(Runnable::run);
            assertBytes(region.memory(), model);
        }
    }

    private static Runnable transfer(Step step, RemoteRegion remote, MemorySegment model) {
        MemorySegment buffer = pattern(step.length, step.operand);
        Request request = step.action == Action.PUT ? remote.put(buffer, step.offset) : remote.get(buffer, step.offset);
        boolean fits = step.offset + step.length <= LENGTH;
        if (fits && step.action == Action.PUT) {
            model.asSlice(step.offset).copyFrom(buffer);
        }
        MemorySegment expected = fits ? onHeap(model.asSlice(step.offset, step.length)) : onHeap(buffer);
        return () -> {
            assertThat(request.status()).isEqualTo(fits ? Status.OK : Status.OUT_OF_BOUNDS);
            assertBytes(buffer, expected);
        };
    }

    private static Runnable atomic(Step step, RemoteRegion remote, MemorySegment model) {
        int offset = step.offset % LENGTH & -Long.BYTES;
        long before = model.get(ValueLayout.JAVA_LONG, offset);
        long after = AtomicModel.apply(step.atomic, before, step.operand);
        Request request;
        long fetched;
        if (step.action == Action.COMPARE_AND_SWAP) {
            long guess = before + step.length % 2;
            request = remote.compareAndSwap64(offset, guess, step.operand);
            after = guess == before ? step.operand : before;
            fetched = before;
        } else if (step.action == Action.FETCH) {
            request = remote.fetch(step.atomic, offset, step.operand);
            fetched = AtomicModel.fetched(step.atomic, before);
        } else {
            request = remote.update(step.atomic, offset, step.operand);
            fetched = 0;
        }
        model.set(ValueLayout.JAVA_LONG, offset, after);
        return () ->
                assertThat(request).extracting(Request::status, Request::value).containsExactly(Status.OK, fetched);
    }
}
