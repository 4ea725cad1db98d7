package dev.weft.internal.session;

import dev.weft.internal.util.IntrusiveQueue;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** Runs the user's code at the end of a progress call, when no protocol is halfway through a change. */
public final class Callbacks {
    private final Hub hub;
    private final IntrusiveQueue<Operation> completed = new IntrusiveQueue<>();
    private final IntrusiveQueue<Operation> batch = new IntrusiveQueue<>();
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();

    Callbacks(Hub hub) {
        this.hub = hub;
    }

    void add(Operation operation) {
        completed.add(operation);
        hub.choresDue = true;
    }

    public void defer(Runnable task) {
        deferred.add(task);
        hub.choresDue = true;
    }

    public boolean isEmpty() {
        return completed.isEmpty() && deferred.isEmpty();
    }

    /** Runs what is due now. What that adds waits for the next call, so a chain of callbacks cannot starve the lanes. */
    public int run() {
        int count = 0;
        int tasks = deferred.size();
        batch.takeAll(completed);
        for (Operation operation = batch.poll(); operation != null; operation = batch.poll()) {
            operation.runCallback();
            count++;
        }
        for (; tasks > 0; tasks--, count++) {
            call(Runnable::run, deferred.remove());
        }
        return count;
    }

    /** Calls the user's code, and returns false if it threw. */
    public <T> boolean call(Consumer<T> callback, T argument) {
        try {
            callback.accept(argument);
            return true;
        } catch (Throwable thrown) {
            onThrown(thrown);
            return false;
        }
    }

    public void onThrown(Throwable thrown) {
        hub.log.warn("a callback threw, and the worker goes on", thrown);
    }
}
