package dev.weft.cli.check;

import java.math.BigDecimal;
import java.time.Duration;

/** How long a step may take, and how long each measurement runs. The leader's values hold at both ends. */
record Timing(Duration step, Duration measurement) {
    /** How long one worker sleeps before the other gets its turn. */
    static final Duration POLL_TIME = Duration.ofMillis(2);

    static final int MAX_SECONDS = 3600;

    static Timing read(Message message) {
        return new Timing(
                Duration.ofMillis(message.number(1, MAX_SECONDS * 1000L)),
                Duration.ofMillis(message.number(0, MAX_SECONDS * 1000L)));
    }

    Message toMessage() {
        return Message.of(step.toMillis(), measurement.toMillis());
    }

    /** How long to wait for the other end while it opens or closes a context. */
    Duration betweenTrials() {
        return step.multipliedBy(2);
    }

    static String describe(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
    }
}
