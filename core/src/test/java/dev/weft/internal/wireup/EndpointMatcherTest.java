package dev.weft.internal.wireup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WeftEntry;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EndpointMatcherTest {
    @Test
    void onlyTheLongestUnusedWorkersWithoutAConnectionAreForgotten() {
        EndpointMatcher matcher = new EndpointMatcher(1);
        long connected = -1;
        long redialled = -2;
        matcher.onOpened(connected);
        matcher.countEndpoint(connected);
        matcher.countEndpoint(redialled);
        for (long uuid = 0; uuid < EndpointMatcher.MOST_REMEMBERED; uuid++) {
            matcher.countEndpoint(uuid);
            if (uuid == 100) {
                matcher.countEndpoint(redialled);
            }
        }
        assertThat(List.of(connected, redialled, 0L, 1L))
                .map(matcher::peekSequence)
                .containsExactly(1, 2, 0, 1);
    }

    @Test
    void withAPeerThatCannotCountFurtherTheNumberNeverWraps_E6() {
        EndpointMatcher matcher = new EndpointMatcher(1);
        List<Address> peers = Stream.of(
                        null, new WeftEntry(7, 8192, false, 0), new WeftEntry(7, 8192, false, Feature.ALL))
                .map(mark -> new Address(7, 0, List.of(), mark))
                .toList();
        for (int number = 0; number < 65_534; number++) {
            matcher.countEndpoint(7);
        }
        assertThat(peers).map(matcher::sequenceFor).containsOnly(65_534);
        matcher.countEndpoint(7);
        assertThat(peers).map(matcher::sequenceFor).containsExactly(-1, -1, 65_535);
    }
}
