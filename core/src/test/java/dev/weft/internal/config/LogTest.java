package dev.weft.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LogTest {
    @AutoClose
    private final CapturedLog captured = new CapturedLog();

    private final AtomicLong nowNanos = new AtomicLong();
    private final Log log = new Log(Level.WARNING, nowNanos::get);

    @Test
    void aPeersTextCannotForgeALineOrControlATerminal() {
        log.warn("peer\nSEVERE: \033[2J" + Character.toString(0x202E) + "é {0}");

        assertThat(captured.messages()).containsExactly("peer\\u000aSEVERE: \\u001b[2J\\u202eé {0}");
    }

    @Test
    void aLongMessageIsCutShort() {
        assertThat(Log.escape("x".repeat(1_000_000)))
                .hasSize(Log.MAX_LENGTH + 3)
                .endsWith("...");
    }

    @Test
    void aWarningKeepsItsCause() {
        Exception cause = new Exception();
        log.warn("callback failed", cause);

        assertThat(captured.records().getFirst().getThrown()).isSameAs(cause);
    }

    @Test
    void theLevelDecidesEvenWhereTheBackendDropsDebugRecords() {
        log.info("hidden");
        new Log(Level.ERROR).warn("hidden");
        new Log(Level.ERROR).report("asked for");
        new Log(Level.DEBUG).debug("shown");

        assertThat(captured.messages()).containsExactly("asked for", "shown");
    }

    @Test
    void aBrokenLoggingSystemNeitherThrowsNorLosesTheMessage() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream standardError = System.err;
        System.setErr(new PrintStream(printed, true, UTF_8));
        captured.setFilter(_ -> {
            throw new UnsatisfiedLinkError("Too many open files");
        });
        try {
            log.warn("out of descriptors");
        } finally {
            System.setErr(standardError);
        }
        captured.setFilter(null);
        log.warn("mended");

        assertThat(printed.toString(UTF_8)).isEqualTo("dev.weft WARNING: out of descriptors\n");
        assertThat(captured.messages()).containsExactly("mended");
    }

    @Test
    void warnOnceLogsOnceForEachKey() {
        log.warnOnce("a", "first");
        log.warnOnce("a", "second");
        log.warnOnce("b", "third");

        assertThat(captured.messages()).containsExactly("first", "third");
    }

    @Test
    void warnRarelyCountsSuppressedWarnings() {
        for (int i = 0; i < 1000; i++) {
            log.warnRarely("stray", "stray connection");
        }
        nowNanos.addAndGet(Log.RATE_LIMIT_NANOS);
        log.warnRarely("stray", "stray connection");

        assertThat(captured.messages())
                .containsExactly("stray connection", "stray connection (and 999 more like it since the last report)");
    }

    @Test
    void aFloodOfKeysIsBounded() {
        for (int i = 0; i < 10_000; i++) {
            log.warnRarely("key " + i, "rare");
            log.warnOnce("key " + i, "once");
        }

        assertThat(captured.messages()).hasSize(2 * Log.MAX_KEYS + 1);
    }
}
