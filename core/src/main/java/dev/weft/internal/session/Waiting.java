package dev.weft.internal.session;

import dev.weft.internal.request.DefaultRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation that is first in one of its session's queues, as another thread has seen it.
 *
 * @param use which of its request's operations it is
 * @param awaited what it waits for
 * @param followsTraffic whether it gets nearer its end as long as other data moves, so that its own standing still is no stall
 */
public record Waiting(DefaultRequest request, long use, long transferred, String awaited, boolean followsTraffic) {
    /** Any thread may call it. It may throw, or miss one, while the worker changes the queues. */
    public static List<Waiting> of(Session session) {
        List<Waiting> found = new ArrayList<>();
        BiConsumer<@Nullable Operation, @Nullable String> collector = (operation, awaited) -> {
            if (operation != null) {
                found.add(operation.waitingFor(awaited));
            }
        };
        session.operations.showFirst(collector);
        session.sendQueue.showFirst(collector);
        session.flushes.showFirst(collector);
        return found;
    }
}
