package dev.weft.cli.perftest;

/** The switches of a test, each with its bit in ucx_perftest's parameter block. */
enum Flag {
    VERIFY(1),
    IDLE_RESPONDER(2),
    LAZY_MAPPING(3),
    WILDCARD(4),
    PROBE(5),
    STREAM_IN_PLACE(8),
    WAKE_UP(10),
    PEER_ERROR_MODE(11),
    LOOPBACK(12),
    PREREGISTERED(13),
    COPY_ACTIVE_DATA(14);

    final int mask;

    Flag(int bit) {
        this.mask = 1 << bit;
    }
}
