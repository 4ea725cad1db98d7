package dev.weft.cli.check;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Collects the warnings that Weft logs on this thread. Some causes are in no status: a worker that cannot open its port or pin
 * its memory says so only to its own log.
 */
final class Warnings extends Handler implements AutoCloseable {
    private static final int MOST = 8;

    private final Logger logger = Logger.getLogger("dev.weft");
    private final long thread = Thread.currentThread().threadId();
    private final List<String> messages = new ArrayList<>();

    Warnings() {
        logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getLongThreadID() == thread
                && entry.getLevel().intValue() >= Level.WARNING.intValue()
                && messages.size() < MOST) {
            messages.add(String.valueOf(entry.getMessage()));
        }
    }

    /** Returns those since the last call. */
    List<String> take() {
        List<String> taken = List.copyOf(messages);
        messages.clear();
        return taken;
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
