package dev.weft.internal.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MatcherTest {
    @Test
    void onlyTheLongestUnusedWorkersWithoutAConnectionAreForgotten() {
        Matcher matcher = new Matcher(1);
        long connected = -1;
        long redialled = -2;
        matcher.onOpened(connected);
        matcher.countEndpoint(connected);
        matcher.countEndpoint(redialled);
        for (long uuid = 0; uuid < Matcher.MOST_REMEMBERED; uuid++) {
            matcher.countEndpoint(uuid);
            if (uuid == 100) {
                matcher.countEndpoint(redialled);
            }
        }
        assertThat(List.of(connected, redialled, 0L, 1L))
                .map(matcher::peekSequence)
                .containsExactly(1, 2, 0, 1);
    }
}
