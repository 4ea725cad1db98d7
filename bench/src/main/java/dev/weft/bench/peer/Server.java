package dev.weft.bench.peer;

import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/** The end that checks each message and answers the flagged ones. It starts paused, and then uses no processor time. */
interface Server extends Peer {
    void resume();

    void pause() throws InterruptedException, ExecutionException;

    /** Returns when it had checked the latest flow's last message. It may be called only while the server is paused. */
    default long flowEndNanos() {
        throw new UnsupportedOperationException("this library has no cases across links");
    }

    /** May be called only while the server is paused. */
    default String askCrowd(Function<Crowd, String> question) throws InterruptedException, ExecutionException {
        throw new UnsupportedOperationException("this library has no fairness cases");
    }
}
