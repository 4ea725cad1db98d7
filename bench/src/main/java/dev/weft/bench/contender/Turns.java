package dev.weft.bench.contender;

import java.time.Duration;

/**
 * The turns of one run.
 *
 * @param count those of the subject and one rival together
 * @param length how long each sends; for a whole application, about how long it takes
 */
public record Turns(int count, Duration length) {
    public static final Turns DEFAULT = new Turns(10, Duration.ofMillis(25));
}
