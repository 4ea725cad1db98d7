package dev.weft;

import static dev.weft.WorkerThreadTest.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weft.internal.config.CapturedLog;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ConfinedRegionTest {
    @Test
    void memoryThatTheServingThreadCannotReachIsInvalidUntilItsArenaCloses() {
        try (CapturedLog log = new CapturedLog();
                Context context = Context.open();
                WorkerThread thread = WorkerThread.start(context.newWorker())) {
            Endpoint self = thread.call(worker -> worker.connect(worker.address()));
            List<Function<Worker, Request>> accesses;
            try (Arena confined = Arena.ofConfined()) {
                byte[] key =
                        context.register(confined.allocate(8, 8), Access.ALL).key();
                RemoteRegion remote = thread.call(_ -> self.remoteRegion(key));
                accesses = List.of(_ -> remote.get(word(0), 0), _ -> remote.fetch(Atomic.ADD_64, 0, 1), _ -> {
                    remote.put(word(1), 0);
                    return self.flush();
                });
                assertThat(accesses).map(access -> failureOf(thread, access)).containsOnly(Status.INVALID_BUFFER);
            }
            assertThat(accesses).map(access -> failureOf(thread, access)).containsOnly(Status.REGION_CLOSED);
            assertThat(log.messages()).singleElement().asString().contains("confined", "shared arena");
        }
    }

    private static Status failureOf(WorkerThread thread, Function<Worker, Request> access) {
        return catchThrowableOfType(WeftException.class, () -> thread.await(access, Duration.ofMinutes(1)))
                .status();
    }
}
