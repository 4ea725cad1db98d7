package dev.weft.bench.pipe;

import java.util.function.LongConsumer;

/** The server: sends back every stamp but {@link #SWALLOW}, until it has sent back {@link #QUIT}. */
final class Echo implements LongConsumer {
    static final long SWALLOW = 0;
    static final long QUIT = -1;

    private static final int POLLS_PER_CALL = 1024;

    private final Pipe pipe;
    private boolean quit;

    Echo(Pipe pipe) {
        this.pipe = pipe;
    }

    void serve() {
        while (!quit) {
            serveAWhile();
        }
    }

    @Override
    public void accept(long stamp) {
        if (stamp == SWALLOW) {
            return;
        }
        while (!pipe.offer(stamp)) {
            Thread.onSpinWait();
        }
        quit = stamp == QUIT;
    }

    /** Returns now and then, so that it is compiled as a method and not only in the middle of its loop. */
    private void serveAWhile() {
        for (int count = 0; count < POLLS_PER_CALL && !quit; count++) {
            pipe.poll(this);
        }
    }
}
