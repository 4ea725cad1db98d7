package dev.weft.bench.contender;

import java.time.Duration;

/** How a contender spreads its data over several links. */
enum Striping {
    /** It tries further links and sockets while bulk moves, and keeps those that help. */
    WEFT(Duration.ofSeconds(10)),
    UCX(Duration.ZERO),
    MPTCP(Duration.ofMillis(500));

    /** The traffic after which it has all its sockets, if a turn's lead-in is not enough. */
    final Duration warmUp;

    Striping(Duration warmUp) {
        this.warmUp = warmUp;
    }
}
