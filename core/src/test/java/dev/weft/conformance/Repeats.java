package dev.weft.conformance;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Chooses the runs that are repeated with a secret or with resuming on, by the property {@code weft.repeats}. Repeating all takes minutes. */
enum Repeats {
    NONE,
    SOME,
    MOST,
    ALL,
    ONLY;

    static final Repeats CHOSEN = choose();

    /** A lane that is not TCP differs only in how it is set up, so these are the tests that matter for it. */
    static final Set<Class<?>> CONNECTING = Set.of(
            ListenerTest.class,
            EndpointMatchingTest.class,
            CloseTest.class,
            PeerFailureTest.class,
            LaneChoiceTest.class);

    /** These depend most on how records are written, read and waited for. */
    private static final Set<Class<?>> MOVING = Set.of(
            TagTransferTest.class, FlushTest.class, PendingQueueTest.class, DeliveryProofTest.class, SleepTest.class);

    private static Repeats choose() {
        String given = System.getProperty("weft.repeats", "");
        if (!given.isEmpty()) {
            return valueOf(given.toUpperCase(Locale.ROOT));
        }
        return Setup.isNarrowed() ? NONE : Boolean.getBoolean("weft.all") && !Setup.PORTABLE ? MOST : SOME;
    }

    boolean secures(Class<?> test, String transport) {
        boolean onSockets = transport.equals(Setup.TCP) || transport.equals(Setup.MEMORY);

        return switch (this) {
            case NONE -> false;
            case SOME -> CONNECTING.contains(test) ? !Setup.isVariant(transport) : onSockets && MOVING.contains(test);
            case MOST -> onSockets || CONNECTING.contains(test);
            case ALL, ONLY -> true;
        };
    }

    /** A session that resumes does everything in frames, and takes a peer's death for a lost lane at first. */
    boolean resumes(Class<?> test, String transport) {
        boolean ordinary = test != PeerFailureTest.class
                && test != LifetimeTest.class
                && test != CompletionTest.class
                && test != HugeTransferTest.class;
        return switch (this) {
            case NONE, ONLY -> false;
            case SOME ->
                transport.equals(Setup.PORTABLE ? Setup.TCP : Setup.MEMORY)
                        && (MOVING.contains(test) || test == CloseTest.class);
            case MOST ->
                transport.equals(Setup.MEMORY)
                        ? ordinary
                        : transport.equals(Setup.TCP)
                                && (test == AllocationTest.class || test == PeerFailureTest.class);
            case ALL -> ordinary && List.of(Setup.TCP, Setup.MEMORY, Setup.RDMA).contains(transport);
        };
    }
}
