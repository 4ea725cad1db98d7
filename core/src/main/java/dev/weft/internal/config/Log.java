package dev.weft.internal.config;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Weft's log, for any thread. Messages may quote a peer, so they are escaped and truncated. The logging system takes
 * tens of milliseconds to start, so it is initialized only for the first message. If it fails, the message goes to
 * standard error and the caller continues.
 */
public final class Log {
    static final String NAME = "dev.weft";
    static final long RATE_LIMIT_NANOS = 10_000_000_000L;
    static final int MAX_KEYS = 256;
    static final int MAX_LENGTH = 4096;

    private final Level threshold;
    private final @Nullable LongSupplier clock;
    private final Set<String> warnedKeys = new HashSet<>();
    private final Map<String, RateLimit> rateLimits = new HashMap<>();
    private volatile @Nullable Logger logger;

    Log(Level threshold) {
        this(threshold, null);
    }

    /** A null clock means {@link System#nanoTime()}, which avoids the start-up cost of a lambda. */
    Log(Level threshold, @Nullable LongSupplier clock) {
        this.threshold = threshold;
        this.clock = clock;
    }

    public void warn(String message) {
        write(Level.WARNING, message, null);
    }

    public void warn(String message, Throwable cause) {
        write(Level.WARNING, message, cause);
    }

    /** Warns only the first time that a key is seen. */
    public void warnOnce(String key, String message) {
        if (isFirst(key)) {
            warn(message);
        }
    }

    /** Tells whether {@link #warnOnce} would warn, and counts as if it had. */
    public synchronized boolean isFirst(String key) {
        return warnedKeys.size() < MAX_KEYS && warnedKeys.add(key);
    }

    /** Warns at most once in ten seconds for each key, and reports how many warnings were suppressed. */
    public void warnRarely(String key, String message) {
        String due = ration(key, message);
        if (due != null) {
            warn(due);
        }
    }

    /** Returns what {@link #warnRarely} would log, or null, and counts as if it had. */
    public @Nullable String ration(String key, String message) {
        long now = clock == null ? System.nanoTime() : clock.getAsLong();
        long suppressed;
        synchronized (this) {
            // Keys beyond the limit share one entry, so that a flood of them is bounded too.
            String bounded = rateLimits.size() < MAX_KEYS || rateLimits.containsKey(key) ? key : "";
            RateLimit last = rateLimits.get(bounded);
            if (last != null && now - last.loggedAtNanos < RATE_LIMIT_NANOS) {
                last.suppressed++;
                return null;
            }
            suppressed = last == null ? 0 : last.suppressed;
            rateLimits.put(bounded, new RateLimit(now));
        }
        return suppressed == 0 ? message : message + " (and " + suppressed + " more like it since the last report)";
    }

    public void info(String message) {
        write(Level.INFO, message, null);
    }

    public void debug(String message) {
        write(Level.DEBUG, message, null);
    }

    /** Logs what a setting other than the log level asked for, such as {@code UCX_PROTO_INFO}. */
    public void report(String message) {
        publish(Level.INFO, message, null);
    }

    /** Tells whether a debug message is worth building. */
    public boolean isDebugEnabled() {
        return isEnabled(Level.DEBUG);
    }

    /**
     * Makes text safe to print as one line: it can neither forge a log record nor send control sequences to a terminal.
     */
    public static String escape(String text) {
        int length = Math.min(text.length(), MAX_LENGTH);
        StringBuilder safe = new StringBuilder(length);
        for (int i = 0; i < length; i++) {
            char c = text.charAt(i);
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    safe.append("\\u").append(HexFormat.of().toHexDigits(c));
                default -> safe.append(c);
            }
        }
        return length < text.length() ? safe + "..." : safe.toString();
    }

    private boolean isEnabled(Level level) {
        return level.getSeverity() >= threshold.getSeverity();
    }

    private void write(Level level, String message, @Nullable Throwable cause) {
        if (isEnabled(level)) {
            publish(level, message, cause);
        }
    }

    private void publish(Level level, String message, @Nullable Throwable cause) {
        String text = escape(message);
        try {
            Logger backend = logger;
            if (backend == null) {
                backend = System.getLogger(NAME);
                logger = backend;
            }
            // Most logging configurations drop debug records, but a user who set UCX_LOG_LEVEL=debug expects to see
            // them.
            backend.log(level == Level.DEBUG && !backend.isLoggable(level) ? Level.INFO : level, text, cause);
        } catch (RuntimeException | Error broken) {
            // The logging system opens files as it starts, which fails if this very message reports that descriptors
            // have run out.
            System.err.println(
                    NAME + " " + level + ": " + text + (cause == null ? "" : ": " + escape(cause.toString())));
        }
    }

    private static final class RateLimit {
        final long loggedAtNanos;
        long suppressed;

        RateLimit(long loggedAtNanos) {
            this.loggedAtNanos = loggedAtNanos;
        }
    }
}
