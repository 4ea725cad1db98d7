package dev.weft.internal.worker;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.Callbacks;
import java.util.Objects;
import java.util.function.IntConsumer;

/** Collects a channel's ready operations, and passes them to the user's callback at the end of the round. */
final class Readiness implements Runnable {
    private final Callbacks callbacks;
    private final EventLoop loop;
    private final IntConsumer onReady;
    private int interest;
    private int ready;

    Readiness(Engine engine, IntConsumer onReady) {
        callbacks = engine.requests.callbacks;
        loop = engine.fabric.loop();
        this.onReady = Objects.requireNonNull(onReady, "onReady");
    }

    int interest() {
        return interest;
    }

    void setInterest(int operations) {
        interest = operations;
    }

    void report(int operations) {
        if (ready == 0 && operations != 0) {
            callbacks.defer(this);
        }
        ready |= operations;
        // Unlike a lane, such a channel is not read without an event, so a worker that spins must keep asking for one.
        loop.pollEagerly();
    }

    @Override
    public void run() {
        int operations = ready & interest;
        ready = 0;
        if (operations != 0) {
            onReady.accept(operations);
        }
    }
}
