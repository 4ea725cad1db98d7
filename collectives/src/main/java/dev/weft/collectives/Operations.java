package dev.weft.collectives;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the collective operations of all of a rank's groups. */
final class Operations {
    private static final int MOST_SPARE = 32;

    private final LocalRank local;

    /** Those that are planned, oldest first. The one of a blocking call is not among them. */
    private final List<Collective> running = new ArrayList<>();

    private final ArrayDeque<Collective> spare = new ArrayDeque<>();

    /** The operation of every blocking call. */
    private final Collective blocking;

    private boolean isBlocking;

    Operations(LocalRank local) {
        this.local = local;
        blocking = new Collective(local);
    }

    /** Returns the operation whose {@link Collective#call} is to be filled in. */
    Collective prepare(boolean blocks) {
        if (blocks && running.isEmpty()) {
            return blocking;
        }
        // It stays among the spare ones until its call has passed the checks.
        if (spare.isEmpty()) {
            spare.push(new Collective(local));
        }
        return spare.getFirst();
    }

    /** Runs an operation to its end. */
    void run(Communicator group, Collective operation) {
        RuntimeException error = operation == blocking
                ? runAlone(group)
                : start(group, operation).awaitInCall();
        if (error != null) {
            throw error;
        }
    }

    private @Nullable RuntimeException runAlone(Communicator group) {
        group.begin(blocking);
        if (!blocking.advance()) {
            isBlocking = true;
            local.waiter.await(blocking, Long.MAX_VALUE);
            isBlocking = false;
        }
        group.onEnded();
        return blocking.error();
    }

    GroupRequest start(Communicator group, Collective operation) {
        Call call = operation.call;
        call.lengths = call.lengths == null ? null : call.lengths.clone();
        call.receiveLengths = call.receiveLengths == null ? null : call.receiveLengths.clone();
        boolean planned = group.begin(operation);
        spare.pop();
        GroupRequest request = new GroupRequest(local, operation);
        operation.request = request;
        operation.confined = isConfined(call.send) || isConfined(call.receive);
        local.countConfined(operation.confined, 1);
        if (planned) {
            running.add(operation);
            advance();
        }
        return request;
    }

    static boolean isConfined(MemorySegment buffer) {
        return !buffer.isAccessibleBy(BackgroundProgress.STRANGER);
    }

    void advance() {
        for (int index = 0; index < running.size(); index++) {
            Collective operation = running.get(index);
            if (operation.advance()) {
                running.remove(index--);
                Collective next = operation.group().onEnded();
                if (next != null) {
                    running.add(next);
                }
                finish(operation);
            }
        }
    }

    private void finish(Collective operation) {
        local.countConfined(operation.confined, -1);
        if (operation.request != null) {
            operation.request.onEnded(operation.error());
            operation.request = null;
        }
        if (spare.size() < MOST_SPARE) {
            spare.push(operation);
        } else {
            operation.free();
        }
    }

    @Nullable
    Collective find(Communicator group, long sequence) {
        if (isBlocking && blocking.group() == group && blocking.signature.sequence == sequence) {
            return blocking;
        }
        for (Collective operation : running) {
            if (operation.group() == group && operation.signature.sequence == sequence) {
                return operation;
            }
        }
        return null;
    }

    boolean anyPolls() {
        for (int index = 0; index < running.size(); index++) {
            if (running.get(index).polls()) {
                return true;
            }
        }
        return false;
    }

    long position() {
        long sum = 0;
        for (int index = 0; index < running.size(); index++) {
            sum += running.get(index).position();
        }
        return sum;
    }

    void onStalled() {
        running.forEach(Collective::onStalled);
    }

    void free() {
        blocking.free();
        spare.forEach(Collective::free);
    }
}
