package dev.weft.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LongMapTest {
    @Test
    void behavesAsAHashMapThroughGrowthCollisionsAndShrinking() {
        SplittableRandom random = new SplittableRandom(1);
        LongMap<Long> map = new LongMap<>(random.nextLong());
        Map<Long, Long> model = new HashMap<>();
        for (int keys : new int[] {8, 40, 50_000}) {
            for (int step = 0; step < 100_000; step++) {
                long key = (long) random.nextInt(keys) << 40;
                if (random.nextInt(3) == 0) {
                    map.remove(key);
                    model.remove(key);
                } else {
                    map.put(key, (long) step);
                    model.put(key, (long) step);
                }
                long asked = (long) random.nextInt(keys) << 40;
                assertThat(map.get(asked)).isEqualTo(model.get(asked));
            }
            assertThat(new HashSet<>(map.values())).isEqualTo(new HashSet<>(model.values()));
            model.keySet().forEach(map::remove);
            model.clear();
            assertThat(map.isEmpty()).isTrue();
        }
    }
}
