package dev.weft.internal.session;

/** How much credit a peer gets at a time. It follows the peer's speed, so that only fast peers tie up much. */
final class GrantWindow {
    private static final long LARGEST = 8L << 20;

    /** The window doubles if half of it is used within this time, and halves if that takes eight times as long. */
    private static final long BUSY_NANOS = 20_000_000;

    private final long largest;
    private long size = Budget.FLOOR;
    private long lastTopUp;

    GrantWindow(Budget budget) {
        largest = Math.min(LARGEST, budget.limit / 8);
    }

    long size() {
        return size;
    }

    void start(long now) {
        lastTopUp = now;
    }

    void onHalfUsed(long now) {
        long elapsed = now - lastTopUp;
        resize(elapsed < BUSY_NANOS ? 2 * size : elapsed < 8 * BUSY_NANOS ? size : size / 2);
        lastTopUp = now;
    }

    void grow() {
        resize(2 * size);
    }

    void reset() {
        size = Budget.FLOOR;
    }

    private void resize(long wanted) {
        size = Math.max(Budget.FLOOR, Math.min(wanted, largest));
    }
}
