package dev.weft.cli.perftest;

import java.util.Arrays;
import java.util.function.Supplier;

/** Bounds the operations in flight in one direction. As in ucx_perftest, one that completes at once takes no room. */
final class Window {
    private final Connection connection;
    private final Slot[] slots;
    private int index;
    private Slot current;

    Window(Connection connection, int size, Supplier<Slot> newSlot) {
        this.connection = connection;
        slots = new Slot[size];
        Arrays.setAll(slots, _ -> newSlot.get());
        current = slots[0];
    }

    /** Returns a free slot, waiting for the oldest if need be. */
    Slot next() {
        Slot slot = current;
        if (!slot.request.status().isOk()) {
            slot = advance();
        }
        slot.verify();
        return slot;
    }

    /** Waits for everything in flight. */
    void drain() {
        for (Slot slot : slots) {
            connection.await(slot.request);
            slot.verify();
        }
    }

    private Slot advance() {
        index = index + 1 == slots.length ? 0 : index + 1;
        current = slots[index];
        connection.await(current.request);
        return current;
    }
}
