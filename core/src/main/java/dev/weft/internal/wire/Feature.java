package dev.weft.internal.wire;

/**
 * The bits of a {@link WeftEntry} by which Weft peers agree on each addition to release 1's protocol. An addition is used
 * only if both have its bit, and unknown bits are ignored.
 */
public final class Feature {
    /**
     * Unused credit expires, and a sender that is held back keeps its tagged messages until the receiver asks for them.
     */
    public static final int FAIR_SHARES = 1;

    /** WITHDRAW needs no answer, and a direct read of a message succeeds only with a READ_CONFIRM. */
    public static final int WITHDRAWAL = 2;

    /** A TCP lane acknowledges at once when its peer asks for that, so that its peer may use Nagle's algorithm. */
    public static final int PROMPT_ACKS = 4;

    /** Endpoints by worker address are paired beyond the 65,535 that a wire-up message can number. */
    public static final int WIDE_SEQUENCES = 8;

    /** A peer on the same host may name an address in its own process, for the receiver to read by cross-memory attach. */
    public static final int CROSS_MEMORY = 16;

    /** Several whole tagged messages may share a {@link BatchFrame}. */
    public static final int BATCHES = 32;

    /** A session may spread its frames over several lanes, and go on with another when it loses one. */
    public static final int LANE_GROUPS = 64;

    /** A peer answers PING, so that its progress can be told from its host's. */
    public static final int HEARTBEATS = 128;

    /** A server says that it is draining, and how many active messages it has handled. */
    public static final int DRAINING = 256;

    /** An ATOMIC frame may ask for a minimum, a maximum or a floating-point sum. */
    public static final int MORE_ATOMICS = 512;

    /** Every feature that this release supports. */
    public static final int ALL = FAIR_SHARES
            | WITHDRAWAL
            | PROMPT_ACKS
            | WIDE_SEQUENCES
            | CROSS_MEMORY
            | BATCHES
            | LANE_GROUPS
            | HEARTBEATS
            | DRAINING
            | MORE_ATOMICS;

    private Feature() {}
}
