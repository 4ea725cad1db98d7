package dev.weft.testing.memory;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Keeps Weft's log off the console, and the first exception in it for each thread, since seeds run on several. */
public final class SwallowedExceptions extends Handler implements AutoCloseable {
    private static final ThreadLocal<LogRecord> FIRST = new ThreadLocal<>();

    private final Logger logger = Logger.getLogger("dev.weft");

    public SwallowedExceptions() {
        logger.addHandler(this);
        logger.setUseParentHandlers(false);
    }

    /** Fails if a worker on this thread has logged an exception since the last call. */
    public void assertNone() {
        LogRecord record = FIRST.get();
        FIRST.remove();
        if (record != null) {
            throw new AssertionError(record.getThrown() + " was only logged", record.getThrown());
        }
    }

    @Override
    public void publish(LogRecord record) {
        if (record.getThrown() != null && FIRST.get() == null) {
            FIRST.set(record);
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
