package dev.weft.bench.scale;

import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.bench.model.Burden;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Puts a {@link Burden} on a worker whose peer does the same. */
public final class Burdens {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final long GREETING = 2;
    private static final long FIRST_OTHER_TAG = 1000;

    private final Worker worker;
    private final Endpoint endpoint;
    private final WorkerAddress peer;
    private final MemorySegment word;

    public Burdens(Worker worker, Endpoint endpoint, WorkerAddress peer, Arena arena) {
        this.worker = worker;
        this.endpoint = endpoint;
        this.peer = peer;
        word = arena.allocate(Long.BYTES);
    }

    public void takeOn(Burden burden) {
        switch (burden) {
            case MIXED -> Medley.play();
            case IDLE -> {
                for (int count = 0; count < Burden.IDLE_ENDPOINTS; count++) {
                    greet(worker.connect(peer));
                }
            }
            case POSTED -> {
                for (int index = 0; index < Burden.OTHER_TAGS; index++) {
                    worker.receive(word, FIRST_OTHER_TAG + index);
                }
            }
            case WAITING -> {
                for (int index = 0; index < Burden.OTHER_TAGS; index++) {
                    endpoint.send(word, FIRST_OTHER_TAG + index).await(TIMEOUT);
                }
            }
        }
        greet(endpoint);
    }

    private void greet(Endpoint through) {
        through.send(word, GREETING).await(TIMEOUT);
        worker.receive(word, GREETING).await(TIMEOUT);
        // The peer may stop making progress now, so this sends what is left without waiting for it.
        worker.progress();
    }
}
