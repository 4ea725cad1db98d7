package dev.weft.bench.model;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What else a JVM has done, or a worker holds, while it is measured. A test names one first, as in {@code idle_tag_lat}. */
public enum Burden {
    /** The JVM has run every kind of operation, with every kind of buffer, on three transports. */
    MIXED,

    /** The worker has {@link #IDLE_ENDPOINTS} more endpoints, which have carried a message each. */
    IDLE,

    /** The worker has {@link #OTHER_TAGS} receives posted for other tags. */
    POSTED,

    /** The worker holds {@link #OTHER_TAGS} messages that nobody receives. */
    WAITING;

    public static final int IDLE_ENDPOINTS = 1000;
    public static final int OTHER_TAGS = 100_000;

    public static Optional<Burden> of(Workload workload) {
        return Stream.of(values())
                .filter(each -> workload.test().startsWith(each.prefix()))
                .findFirst();
    }

    public Workload addTo(Workload workload) {
        return new Workload(workload.transport(), prefix() + workload.test(), workload.size());
    }

    public Workload removeFrom(Workload workload) {
        return new Workload(workload.transport(), workload.test().substring(prefix().length()), workload.size());
    }

    private String prefix() {
        return name().toLowerCase(Locale.ROOT) + "_";
    }
}
