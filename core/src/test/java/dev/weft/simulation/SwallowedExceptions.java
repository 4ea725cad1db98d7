package dev.weft.simulation;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Keeps Weft's log off the console, and the first exception in it for each thread, since seeds run on several. */
final class SwallowedExceptions extends Handler {
    private final Logger logger = Logger.getLogger("dev.weft");
    private final ThreadLocal<LogRecord> first = new ThreadLocal<>();

    SwallowedExceptions() {
        logger.addHandler(this);
        logger.setUseParentHandlers(false);
    }

    /** Fails if a worker on this thread has logged an exception since the last call. */
    void assertNone() {
        LogRecord record = first.get();
        first.remove();
        if (record != null) {
            throw new AssertionError(record.getThrown() + " was only logged", record.getThrown());
        }
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getThrown() != null && first.get() == null) {
            first.set(record);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
