package dev.weft.cli.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;

/** Passes one stream of a rank on in whole lines, each behind a label. It does not decode them, so no encoding is harmed. */
final class LineRelay {
    /** A longer line is broken, since the other ranks can neither wait for its end nor write into it. */
    static final int LONGEST_LINE = 1 << 16;

    private static final int CHUNK = 8192;
    private static final int MOST_CONTINUATION_BYTES = 3;

    /** One for both streams, which often lead to the same pipe or terminal. */
    static final Object WRITING = new Object();

    private final InputStream source;
    private final PrintStream target;
    private final int labelLength;
    private final Thread thread;

    /** The label, and then the line so far. */
    private final byte[] line;

    private int end;

    /** Odd while it waits for the source. Only the relay's thread changes it. */
    private volatile long phase;

    LineRelay(InputStream source, PrintStream target, String label) {
        this.source = source;
        this.target = target;
        byte[] start = label.getBytes(StandardCharsets.US_ASCII);
        labelLength = start.length;
        line = Arrays.copyOf(start, labelLength + LONGEST_LINE + 1);
        end = labelLength;
        thread = Thread.ofPlatform().name("relay " + label).daemon().unstarted(this::relay);
    }

    void start() {
        thread.start();
    }

    /**
     * Waits for the end of the stream, however slowly the target takes it. A stream that stays silent for the given time
     * is given up, because a process that could not be stopped may hold it open for ever.
     */
    void finish(Duration silence) throws InterruptedException {
        long before;
        do {
            before = phase;
        } while (!thread.join(silence) && (before % 2 == 0 || phase != before));
    }

    private void relay() {
        byte[] chunk = new byte[CHUNK];
        // When the target's reader has gone, closing the source tells the rank, as a pipe of its own would.
        try (source) {
            for (long reads = 0; !target.checkError(); reads++) {
                phase = 2 * reads + 1;
                int count = source.read(chunk);
                phase = 2 * reads + 2;
                if (count < 0) {
                    break;
                }
                for (int index = 0; index < count; index++) {
                    accept(chunk[index]);
                }
            }
        } catch (IOException _) {
            // It has ended all the same.
        }
        if (end > labelLength) {
            writeLine();
        }
    }

    private void accept(byte next) {
        if (next == '\n') {
            writeLine();
            return;
        }
        int room = LONGEST_LINE - (end - labelLength);
        // It breaks a little early rather than within a character of UTF-8.
        if (room == 0 || (room <= MOST_CONTINUATION_BYTES && (next & 0xC0) == 0xC0)) {
            writeLine();
        }
        line[end++] = next;
    }

    private void writeLine() {
        line[end] = '\n';
        synchronized (WRITING) {
            target.write(line, 0, end + 1);
            target.flush();
        }
        end = labelLength;
    }
}
