package dev.weft.uct;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Needs {@code UCX_MM_FIFO_SIZE=4}. All senders then compete for four slots, as they do for DC initiators. */
class ScarcitySuite {
    private static final int SLOTS = 4;
    private static final int ENDPOINTS = 200;
    private static final int BACKLOG = 40;
    private static final int ID = 1;

    @Test
    void p3_p4_g6_noneOf200EndpointsStarvesOnFourSlots() {
        try (Workers workers = new Workers()) {
            List<Endpoint> endpoints = workers.connect(ENDPOINTS);
            List<int[]> arrivals = new ArrayList<>();
            workers.receiver.onActiveMessage(
                    ID, message -> arrivals.add(message.header().toArray(JAVA_INT_UNALIGNED)));
            workers.until(() -> workers.sender.progress() + workers.receiver.progress() == 0);

            List<Request> sends = new ArrayList<>();
            for (int source = 0; source < ENDPOINTS; source++) {
                for (int number = 0; number < BACKLOG; number++) {
                    MemorySegment header = MemorySegment.ofArray(new int[] {source, number});
                    sends.add(endpoints.get(source).sendActive(ID, header, MemorySegment.NULL));
                }
            }
            workers.exhaustSender();
            assertThat(sends.stream().filter(Request::isDone)).hasSize(SLOTS);

            workers.until(() -> arrivals.size() == sends.size());
            assertThat(sends).allMatch(send -> send.status().isOk());
            int[] delivered = new int[ENDPOINTS];
            for (int[] arrival : arrivals) {
                assertThat(arrival[1]).isEqualTo(delivered[arrival[0]]++);
                int lead = arrival[1] - Arrays.stream(delivered).min().orElseThrow();
                assertThat(lead)
                        .as("how far endpoint %d is ahead of the slowest", arrival[0])
                        .isLessThanOrEqualTo(2 * SLOTS);
            }
        }
    }
}
