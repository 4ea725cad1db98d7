package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaneSharesTest {
    @Test
    void anOnlyLaneIsNotReported() {
        assertThat(LaneShares.describe(List.of("tcp"), Map.of())).isEmpty();
        assertThat(LaneShares.describe(List.of("tcp"), Map.of("lanesJoined", 0L, "lane0BytesSent", 5L)))
                .isEmpty();
    }

    @Test
    void aShareCountsBothDirections() {
        Map<String, Long> statistics = Map.of(
                "lanesJoined",
                3L,
                "lanesLost",
                2L,
                "resumes",
                1L,
                "lane0BytesSent",
                700L,
                "lane0BytesReceived",
                50L,
                "lane1BytesSent",
                0L,
                "lane1BytesReceived",
                250L);

        assertThat(LaneShares.describe(List.of("verbs", "tcp"), statistics))
                .contains("lanes at the end: verbs 75.0%, tcp 25.0% (used: 4, lost: 2, resumes: 1)");
    }
}
