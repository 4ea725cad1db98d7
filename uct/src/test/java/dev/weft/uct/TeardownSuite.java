package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.transport.TransportDriver;
import dev.weft.uct.binding.Interface;
import java.io.File;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Gives up endpoints whose queues are full: Weft's own, the driver's pending queue and the peer's window. */
class TeardownSuite {
    private static final int LANES = 12;
    private static final int BACKLOG = 100;

    @Test
    void f7_f8_p6_p7_b17_everyRequestCompletesOnceAndNothingLeaks() {
        // The first round also opens what the JVM and libuct keep for good.
        tearDown();
        List<Integer> before = openResources();
        tearDown();
        assertThat(openResources()).isEqualTo(before);
    }

    @Test
    void unreachableWorkersAreFreed() {
        tearDown();
        List<Integer> before = openResources();
        leaveUnclosed();
        TransportDriver.await(() -> {
            System.gc();
            LockSupport.parkNanos(10_000_000);
            return Interface.openCount() == before.get(0);
        });
    }

    private static void leaveUnclosed() {
        Workers workers = new Workers();
        workers.connect(2).forEach(endpoint -> fill(endpoint, new HashMap<>()));
        workers.exhaustSender();
    }

    private static List<Integer> openResources() {
        return List.of(Interface.openCount(), new File("/proc/self/fd").list().length);
    }

    private static void tearDown() {
        Map<Request, Integer> completions = new HashMap<>();
        List<List<Request>> queues = new ArrayList<>();
        try (Workers workers = new Workers()) {
            List<Endpoint> endpoints = workers.connect(LANES);
            int whileConnected = Interface.openCount();
            for (Endpoint endpoint : endpoints) {
                queues.add(fill(endpoint, completions));
            }
            workers.exhaustSender();
            assertThat(queues).noneMatch(queue -> queue.get(BACKLOG - 1).isDone());

            // A third have their last send cancelled and go on, and a third are aborted.
            for (int lane = 0; lane < LANES; lane += 3) {
                queues.get(lane).get(BACKLOG - 1).cancel();
                endpoints.get(lane + 1).abort();
            }
            workers.until(() -> Interface.openCount() == whileConnected - 2 * (LANES / 3)
                    && queues.stream().allMatch(queue -> queue.getLast().isDone()));
            for (int lane = 0; lane < LANES; lane += 3) {
                assertThat(queues.get(lane).get(BACKLOG - 1).status()).isEqualTo(Status.CANCELLED);
                assertThat(queues.get(lane).getLast().status()).isEqualTo(Status.OK);
                assertThat(queues.get(lane + 1).getLast().status()).isEqualTo(Status.CANCELLED);
                assertThat(queues.get(lane + 2)).allMatch(send -> send.status().isOk());

                queues.add(fill(endpoints.get(lane), completions));
                queues.add(fill(endpoints.get(lane + 2), completions));
            }

            // The others are full again when their worker closes.
            workers.exhaustSender();
            assertThat(queues.getLast().get(BACKLOG - 1).isDone()).isFalse();
            workers.sender.close();
        }
        assertThat(completions).hasSize(queues.size() * (BACKLOG + 1));
        assertThat(completions.values()).containsOnly(1);
    }

    /** Returns the sends, and then a flush. */
    private static List<Request> fill(Endpoint endpoint, Map<Request, Integer> completions) {
        MemorySegment payload = MemorySegment.ofArray(new byte[8000]);
        List<Request> requests = new ArrayList<>();
        for (int index = 0; index <= BACKLOG; index++) {
            Request request = index < BACKLOG ? endpoint.send(payload, index) : endpoint.flush();
            requests.add(request.onCompletion(done -> completions.merge(done, 1, Integer::sum)));
        }
        return requests;
    }
}
