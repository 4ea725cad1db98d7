package dev.weft.cli.perftest;

import dev.weft.ActiveMessage;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What to measure, with ucx_perftest's defaults. The command line, a batch file or the client fills it in. */
final class Parameters {
    static final int MAX_PIECES = 1 << 16;
    static final List<String> THREAD_MODES = List.of("single", "serialized", "multi");

    private static final int MAX_THREADS = 1024;
    private static final int MAX_WINDOW = 1 << 20;
    private static final long MAX_LENGTH = 1L << 40;

    /** The test's name, which may be a UCT test's; empty until one is chosen. */
    String test = "";

    List<Long> sizes = List.of(8L);

    /** Zero stands for no end. */
    long iterations = 1_000_000;

    /** If positive, two Weft ends run for about this long instead of for {@link #iterations}. */
    double seconds;

    long warmUpIterations = 10_000;

    /** Zero stands for the test's default. */
    int window;

    int threads = 1;
    int threadMode = THREAD_MODES.indexOf("serialized");
    boolean sleeps;
    boolean gathers;
    boolean scatters;
    boolean hostMemory = true;
    String buffers = Buffers.KINDS.getFirst();
    long stride;
    long headerLength;
    double percentile = 50;
    final Set<Flag> flags = EnumSet.noneOf(Flag.class);

    Parameters copy() {
        Parameters copy = new Parameters();
        copy.test = test;
        copy.sizes = sizes;
        copy.iterations = iterations;
        copy.seconds = seconds;
        copy.warmUpIterations = warmUpIterations;
        copy.window = window;
        copy.threads = threads;
        copy.threadMode = threadMode;
        copy.sleeps = sleeps;
        copy.gathers = gathers;
        copy.scatters = scatters;
        copy.hostMemory = hostMemory;
        copy.buffers = buffers;
        copy.stride = stride;
        copy.headerLength = headerLength;
        copy.percentile = percentile;
        copy.flags.addAll(flags);
        return copy;
    }

    TestKind kind() {
        return TestKind.named(test).orElseThrow();
    }

    boolean has(Flag flag) {
        return flags.contains(flag);
    }

    long length() {
        return sizes.stream().mapToLong(Long::longValue).sum();
    }

    int effectiveWindow() {
        return window == 0 ? kind().defaultWindow : window;
    }

    /** Returns a hash, the same in every JVM, of what the two ends must agree on. */
    int digest() {
        return Objects.hash(test, sizes, iterations, warmUpIterations, threads, headerLength, has(Flag.VERIFY));
    }

    /** Says why this cannot be run, if so. */
    Optional<String> whyUnsupported() {
        if (test.isEmpty()) {
            return Optional.of("no test is named; give -t, for example -t tag_lat");
        }
        if (TestKind.UCT_NAMES.contains(test)) {
            return Optional.of(
                    test + " tests UCX's lower layer, UCT; Weft runs " + String.join(", ", TestKind.names()));
        }
        if (Collective.named(test).isPresent()) {
            return Optional.of(test + " is a collective test, which only the command line can name");
        }
        if (!hostMemory) {
            return Optional.of("Weft has only host memory");
        }
        return rangeObstacle().or(this::layoutObstacle);
    }

    /** Says which number is out of its range, if any. */
    Optional<String> rangeObstacle() {
        return outside("-T", threads, 1, MAX_THREADS)
                .or(() -> outside("-O", window, 0, MAX_WINDOW))
                .or(() -> outside("-n", iterations, 0, Long.MAX_VALUE))
                .or(() -> outside("-w", warmUpIterations, 0, Long.MAX_VALUE))
                .or(() -> outside("-i", stride, 0, MAX_LENGTH))
                .or(() -> outside("-H", headerLength, 0, ActiveMessage.MAX_HEADER_LENGTH))
                .or(() -> sizes.stream()
                        .flatMap(size -> outside("-s", size, 0, MAX_LENGTH).stream())
                        .findFirst());
    }

    private Optional<String> layoutObstacle() {
        Command command = kind().command;
        if (command.isAtomic() && length() != Integer.BYTES && length() != Long.BYTES) {
            return Optional.of(test + " needs -s 4 or -s 8, not " + length());
        }
        if (command.isOneSided() && length() == 0) {
            return Optional.of(test + " needs a size of at least 1");
        }
        if (command.isOneSided() && (gathers || scatters)) {
            return Optional.of(test + " takes one buffer; leave out -D iov");
        }
        return sizes.stream()
                .filter(size -> stride != 0 && size > stride)
                .findFirst()
                .map(size -> "a piece of " + size + " bytes does not fit the stride; give -i " + size + " or more");
    }

    private static Optional<String> outside(String option, long value, long least, long most) {
        return value >= least && value <= most
                ? Optional.empty()
                : Optional.of(option + " must be from " + least + " to " + most + ", not " + value);
    }
}
