package dev.weft.conformance;

import java.util.Locale;
import java.util.Set;

/** Chooses the runs that are repeated with a secret, by the property {@code weft.repeats}. Repeating all takes minutes. */
enum SecuredRuns {
    NONE,
    SOME,
    MOST,
    ALL,
    ONLY;

    static final SecuredRuns CHOSEN = choose();

    /** A lane that is not TCP differs only in how it is set up, so these are the tests that matter for it. */
    private static final Set<Class<?>> CONNECTING = Set.of(
            ListenerTest.class,
            EndpointMatchingTest.class,
            CloseTest.class,
            PeerFailureTest.class,
            LaneChoiceTest.class);

    /** These depend most on how records are written, read and waited for. */
    private static final Set<Class<?>> MOVING = Set.of(
            TagTransferTest.class, FlushTest.class, PendingQueueTest.class, DeliveryProofTest.class, SleepTest.class);

    private static SecuredRuns choose() {
        String given = System.getProperty("weft.repeats", "");
        if (!given.isEmpty()) {
            return valueOf(given.toUpperCase(Locale.ROOT));
        }
        return Setup.isNarrowed() ? NONE : Boolean.getBoolean("weft.all") ? MOST : SOME;
    }

    boolean includes(Class<?> test, String transport) {
        boolean onSockets = transport.equals(Setup.TCP) || transport.equals(Setup.MEMORY);
        boolean isVariant = transport.equals(Setup.TCP6) || transport.equals(Setup.CROSS_MEMORY);
        return switch (this) {
            case NONE -> false;
            case SOME -> CONNECTING.contains(test) ? !isVariant : onSockets && MOVING.contains(test);
            case MOST -> onSockets || CONNECTING.contains(test);
            case ALL, ONLY -> true;
        };
    }
}
