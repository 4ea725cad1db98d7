package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Puts and gets of many ranges, mapped memory, and the atomics that UCX lacks. */
class RangesTest extends ConnectedRig {
    @Conformance
    void manyRangesAreWrittenAndReadBack() {
        for (Region region : regionsOfEachKind(200_000)) {
            RemoteRegion remote = reach(region);
            SplittableRandom random = new SplittableRandom(1);
            MemorySegment expected = blank(200_000);
            SegmentList sources = new SegmentList();
            SegmentList targets = new SegmentList();
            long[] offsets = new long[500];
            for (int range = 0; range < offsets.length; range++) {
                int length = range == 0 ? 70_000 : random.nextInt(200);
                offsets[range] = range == 0 ? 0 : 200_000 - 200L * range;
                sources.add(pattern(length, range), 0, length);
                targets.add(blank(length), 0, length);
                MemorySegment.copy(sources.segment(range), 0, expected, offsets[range], length);
            }
            Request put = sender.newRequest();
            Request get = sender.newRequest();

            remote.put(sources, offsets, put);
            out.fence();
            remote.get(targets, offsets, get);

            assertThat(List.of(succeed(put).length(), succeed(get).length())).containsOnly(sources.byteSize());
            assertBytes(region.memory(), expected);
            for (int range = 0; range < offsets.length; range++) {
                assertBytes(targets.segment(range), sources.segment(range));
            }
        }
    }

    @Conformance
    void oneForbiddenRangeStopsThemAllAndAnUnusableOneIsNamed() {
        for (Region region : regionsOfEachKind(100)) {
            Request put = sender.newRequest();
            reach(region).put(SegmentList.of(pattern(8, 1), pattern(8, 2)), new long[] {0, 93}, put);
            expect(put, Status.OUT_OF_BOUNDS);
            succeed(out.flush());
            assertBytes(region.memory(), blank(100));

            MemorySegment closed;
            try (Arena arena = Arena.ofConfined()) {
                closed = arena.allocate(8);
            }
            reach(region).put(SegmentList.of(pattern(8, 1), closed), new long[] {0, 8}, put);
            assertThat(expect(put, Status.INVALID_BUFFER).status().detail()).isEqualTo("its arena has been closed");
        }
    }

    @Conformance
    void mappedMemoryIsTheOwnersAndStaysSafeAfterIt() {
        Region region = receiverContext.allocate(4096, Access.ALL);
        RemoteRegion remote = reach(region);
        assertThat(remote.memory().isPresent()).isEqualTo(remote.isDirect());
        assertThat(reach(receiverContext.allocate(8, Access.WRITE)).memory()).isEmpty();
        if (remote.isDirect()) {
            assertThat(reach(receiverContext.allocate(8, Access.READ.with(Access.ATOMIC)))
                            .memory()
                            .orElseThrow()
                            .isReadOnly())
                    .isTrue();
            MemorySegment memory = out.remoteRegion(region.key(), remote.address() + 8, 16)
                    .memory()
                    .orElseThrow();
            memory.set(ValueLayout.JAVA_LONG, 8, 7);
            assertThat(region.memory().get(ValueLayout.JAVA_LONG, 16)).isEqualTo(7);

            region.close();
            assertThat(remote.memory()).isEmpty();
            out.abort();
            assertThat(memory.get(ValueLayout.JAVA_LONG, 8)).isZero();
            memory.fill((byte) 1);
        }
    }

    @Conformance
    void minimumMaximumAndFloatingPointSums() {
        for (Region region : regionsOfEachKind(32)) {
            MemorySegment memory = region.memory().fill((byte) 0);
            RemoteRegion remote = reach(region);
            List<Long> fetched = new ArrayList<>();
            for (long operand : List.of(5L, -7L, 3L)) {
                succeed(remote.update(Atomic.MAX_64, 0, operand << 32), remote.update(Atomic.MIN_64, 8, operand << 32));
                succeed(remote.update(Atomic.FLOAT_ADD_64, 16, Double.doubleToRawLongBits(operand / 4.0)));
                succeed(remote.update(Atomic.FLOAT_ADD_32, 24, Float.floatToRawIntBits(operand / 2f)));
                fetched.add(succeed(remote.fetch(Atomic.MIN_32, 28, operand & 0xFFFF_FFFFL))
                        .value());
            }
            fetched.add(succeed(remote.fetch(Atomic.MAX_32, 28, -2)).value());
            succeed(out.flush());

            assertThat(memory.asSlice(0, 16).toArray(ValueLayout.JAVA_LONG)).containsExactly(5L << 32, -7L << 32);
            assertThat(memory.get(ValueLayout.JAVA_DOUBLE, 16)).isEqualTo(0.25);
            assertThat(memory.get(ValueLayout.JAVA_FLOAT, 24)).isEqualTo(0.5f);
            assertThat(memory.get(ValueLayout.JAVA_INT, 28)).isEqualTo(-2);
            assertThat(fetched).containsExactly(0L, 0L, -7L, -7L);
        }
    }
}
