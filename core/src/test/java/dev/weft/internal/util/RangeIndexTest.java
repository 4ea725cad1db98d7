package dev.weft.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RangeIndexTest {
    private record Span(long start, long length) {
        boolean holds(long address, long count) {
            return start <= address && address + count <= start + length;
        }
    }

    @Test
    void itFindsARangeWheneverOneOfManyOverlappingOnesHoldsTheAddresses() {
        Random random = new Random(1);
        RangeIndex<Span> index = new RangeIndex<>();
        List<Span> spans = new ArrayList<>();
        List<RangeIndex.Range<Span>> ranges = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            if (spans.size() < random.nextInt(200)) {
                Span span = new Span(random.nextInt(2000), random.nextInt(50));
                spans.add(span);
                ranges.add(new RangeIndex.Range<>(span.start(), span.length(), span));
                index.add(ranges.getLast());
            } else if (!spans.isEmpty()) {
                int removed = random.nextInt(spans.size());
                spans.remove(removed);
                index.remove(ranges.remove(removed));
            }
            long address = random.nextInt(2000);
            long count = random.nextInt(30);
            List<Span> holders =
                    spans.stream().filter(span -> span.holds(address, count)).toList();
            Span found = index.find(address, count);
            assertThat(holders.isEmpty() ? found == null : holders.contains(found))
                    .as("step %d", step)
                    .isTrue();
        }
        assertThat(index.find(1, Long.MAX_VALUE)).isNull();
    }
}
