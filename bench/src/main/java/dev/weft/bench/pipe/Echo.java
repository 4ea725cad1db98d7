package dev.weft.bench.pipe;

import java.util.function.LongConsumer;

/** The server: sends back every positive stamp. The others are orders. */
final class Echo implements LongConsumer {
    /** Gets no answer. */
    static final long SWALLOW = 0;

    /** Is sent back, as the last message. */
    static final long QUIT = -1;

    /** Gives the JIT its turn. The answer is {@link #QUIET} if it had nothing to do, and otherwise this. */
    static final long REST = -2;

    static final long QUIET = -3;

    private static final int POLLS_PER_CALL = 1024;

    private final Pipe pipe;
    private final JitWatch jit = new JitWatch();
    private long order = SWALLOW;

    Echo(Pipe pipe) {
        this.pipe = pipe;
    }

    void serve() {
        while (order != QUIT) {
            serveAWhile();
            if (order == REST) {
                order = SWALLOW;
                send(jit.rest() ? QUIET : REST);
            }
        }
        send(QUIT);
    }

    @Override
    public void accept(long stamp) {
        if (stamp > 0) {
            send(stamp);
        } else {
            order = stamp;
        }
    }

    /** Returns now and then, so that it is compiled as a method and not only in the middle of its loop. */
    private void serveAWhile() {
        for (int count = 0; count < POLLS_PER_CALL; count++) {
            pipe.poll(this);
        }
    }

    private void send(long stamp) {
        while (!pipe.offer(stamp)) {
            Thread.onSpinWait();
        }
    }
}
