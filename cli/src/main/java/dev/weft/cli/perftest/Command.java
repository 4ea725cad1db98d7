package dev.weft.cli.perftest;

/** The operation that a test repeats. Each has its number in ucx_perftest. */
enum Command {
    ACTIVE(0),
    PUT(1),
    GET(2),
    ADD(3),
    FETCH_ADD(4),
    SWAP(5),
    COMPARE_SWAP(6),
    TAG(7),
    TAG_SYNC(8),
    STREAM(9);

    final int number;

    Command(int number) {
        this.number = number;
    }

    boolean isAtomic() {
        return this == ADD || this == FETCH_ADD || this == SWAP || this == COMPARE_SWAP;
    }

    boolean isOneSided() {
        return this == PUT || this == GET || isAtomic();
    }
}
