package dev.weft.testing;

import dev.weft.internal.config.CapturedLog;
import java.util.logging.LogRecord;

/** A worker logs what a callback throws and goes on, so a failed assertion in one shows only in the log. */
public final class CallbackExceptions {
    /** What a test throws from a callback on purpose. */
    public static final class Deliberate extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private CallbackExceptions() {}

    /** Fails if an exception was logged that was not {@link Deliberate}. */
    public static void assertNone(CapturedLog log) {
        for (LogRecord record : log.records()) {
            if (record.getThrown() != null && !(record.getThrown() instanceof Deliberate)) {
                throw new AssertionError(record.getMessage(), record.getThrown());
            }
        }
    }
}
