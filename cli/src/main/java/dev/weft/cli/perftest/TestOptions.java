package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that describe a test, on the command line or in a batch file. Each changes the given parameters. */
final class TestOptions {
    private static final List<String> UCT_LAYOUTS = List.of("short", "shortiov", "bcopy", "zcopy");

    private final Parameters parameters;

    TestOptions(Parameters parameters) {
        this.parameters = parameters;
    }

    @Option(
            names = "-t",
            paramLabel = "TEST",
            description = "tag_lat, tag_bw, tag_sync_lat, tag_sync_bw, ucp_am_lat, ucp_am_bw, stream_lat, stream_bw,"
                    + " ucp_put_lat, ucp_put_bw, ucp_get, ucp_add, ucp_fadd, ucp_swap or ucp_cswap."
                    + " Among ranks: barrier, broadcast, reduce, allreduce, reduce_scatter, gather, scatter,"
                    + " allgather or alltoall.")
    void test(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        List<String> names = Stream.concat(TestKind.names().stream(), Collective.names().stream())
                .toList();
        parameters.test = TestKind.UCT_NAMES.contains(lowerCase) ? lowerCase : oneOf("-t", name, names);
    }

    @Option(
            names = "-s",
            paramLabel = "SIZES",
            description = "Message size in bytes (8), or its pieces, as 16,48,8192 or SIZE:COUNT.")
    void sizes(String text) {
        String[] repeated = text.split(":", -1);
        List<Long> sizes = repeated.length == 2
                ? Collections.nCopies(Math.clamp(count(repeated[1]), 0, Parameters.MAX_PIECES + 1), count(repeated[0]))
                : Arrays.stream(text.split(",", -1)).map(TestOptions::count).toList();
        if (sizes.isEmpty() || sizes.size() > Parameters.MAX_PIECES) {
            throw new Failure("-s takes from 1 to " + Parameters.MAX_PIECES + " pieces");
        }
        // "1,024" is two pieces to ucx_perftest, but one number to whoever wrote it.
        if (text.matches("\\d{1,3}(,\\d{3})+") && text.contains(",0")) {
            throw new Failure("-s " + text + " reads as a list of pieces; write " + text.replace(",", ""));
        }
        parameters.sizes = sizes;
    }

    @Option(names = "-n", paramLabel = "COUNT", description = "Iterations (1000000); 0 never ends.")
    void iterations(long count) {
        parameters.iterations = count;
    }

    @Option(
            names = "-w",
            paramLabel = "COUNT",
            description = "Warm-up iterations (10000). Unless it is 0, two Weft ends go on until the JIT has settled.")
    void warmUp(long count) {
        parameters.warmUpIterations = count;
    }

    @Option(names = "-O", paramLabel = "COUNT", description = "Operations in flight (32 in most _bw tests, else 1).")
    void window(int count) {
        parameters.window = count;
    }

    @Option(names = "-H", paramLabel = "BYTES", description = "Length of an active message's header (0).")
    void header(long length) {
        parameters.headerLength = length;
    }

    @Option(names = "-D", paramLabel = "SEND[,RECEIVE]", description = "Buffer layout: contig (default) or iov.")
    void layout(String text) {
        if (UCT_LAYOUTS.contains(text.toLowerCase(Locale.ROOT))) {
            return;
        }
        String[] sides = text.split(",", 2);
        parameters.gathers = isPieces(sides[0]);
        parameters.scatters = sides.length == 2 ? isPieces(sides[1]) : parameters.scatters;
    }

    @Option(names = "-i", paramLabel = "BYTES", description = "Distance between the starts of iov pieces (packed).")
    void stride(long location) {
        parameters.stride = location;
    }

    @Option(names = "-m", paramLabel = "TYPE", description = "Memory type, which must be host.")
    void memory(String types) {
        parameters.hostMemory = types.matches("(?i)host(,host)?");
    }

    @Option(names = "-T", paramLabel = "COUNT", description = "Threads, each with its own worker and endpoint (1).")
    void threads(String text) {
        // What follows a colon counts GPU blocks.
        parameters.threads = Math.clamp(count(text.split(":", 2)[0]), 0, Integer.MAX_VALUE);
    }

    @Option(names = "-M", paramLabel = "MODE", description = "A native peer's thread mode: single, serialized, multi.")
    void threadMode(String mode) {
        parameters.threadMode = Parameters.THREAD_MODES.indexOf(oneOf("-M", mode, Parameters.THREAD_MODES));
    }

    @Option(names = "-E", paramLabel = "MODE", description = "How to wait: poll (default) or sleep.")
    void waitMode(String mode) {
        parameters.sleeps = oneOf("-E", mode, List.of("poll", "sleep")).equals("sleep");
    }

    @Option(names = "-R", paramLabel = "RANK", description = "The percentile to report (50.0).")
    void percentile(double rank) {
        if (!(rank >= 0 && rank <= 100)) {
            throw new Failure("-R must be from 0 to 100, not " + rank);
        }
        parameters.percentile = rank;
    }

    @Option(names = "-l", description = "Run both ends in this process, on one endpoint to itself.")
    void loopback(boolean on) {
        set(Flag.LOOPBACK, on);
    }

    @Option(names = "-U", description = "Probe before each receive, so that every tagged message is unexpected.")
    void probe(boolean on) {
        set(Flag.PROBE, on);
    }

    @Option(names = "-C", description = "Receive with a wildcard tag.")
    void wildcard(boolean on) {
        set(Flag.WILDCARD, on);
    }

    @Option(names = "-y", description = "Copy an active message's data even if it could be read in place.")
    void copyActiveData(boolean on) {
        set(Flag.COPY_ACTIVE_DATA, on);
    }

    @Option(names = "-e", description = "Use UCX's peer error mode. Weft handles a peer's failure either way.")
    void peerErrorMode(boolean on) {
        set(Flag.PEER_ERROR_MODE, on);
    }

    @Option(names = "-I", description = "Turn on a native peer's wake-up feature. Weft's is always on.")
    void wakeUp(boolean on) {
        set(Flag.WAKE_UP, on);
    }

    @Option(names = "--verify", description = "Check every byte. Both ends must be Weft, and the figures suffer.")
    void verify(boolean on) {
        set(Flag.VERIFY, on);
    }

    @Option(
            names = "--buffers",
            paramLabel = "KIND",
            description = "Where this end's messages lie: region (default), native or heap.")
    void buffers(String kind) {
        parameters.buffers = oneOf("--buffers", kind, Buffers.KINDS);
    }

    // The rest appear in UCX's batch files. They matter only to a native peer, or only to UCT and GPU tests.

    @Option(names = "-r", hidden = true)
    void streamMode(String mode) {
        set(
                Flag.STREAM_IN_PLACE,
                oneOf("-r", mode, List.of("recv", "recv_data")).equals("recv_data"));
    }

    @Option(names = "-z", hidden = true)
    void preregistered(boolean on) {
        set(Flag.PREREGISTERED, on);
    }

    @Option(names = "-o", hidden = true)
    void idleResponder(boolean on) {
        set(Flag.IDLE_RESPONDER, on);
    }

    @Option(names = "-B", hidden = true)
    void lazyMapping(boolean on) {
        set(Flag.LAZY_MAPPING, on);
    }

    @Option(names = "-a", hidden = true)
    void accelerator(String unusedDevice) {
        parameters.hostMemory = false;
    }

    @Option(
            names = {"-d", "-x", "-W", "-A", "-L", "-F", "-Y"},
            hidden = true)
    void lowerLayerOnly(String unusedValue) {}

    private void set(Flag flag, boolean on) {
        if (on) {
            parameters.flags.add(flag);
        } else {
            parameters.flags.remove(flag);
        }
    }

    private static boolean isPieces(String layout) {
        return oneOf("-D", layout, List.of("contig", "iov")).equals("iov");
    }

    private static long count(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw new Failure("'" + text + "' is not a whole number; write digits only, such as 65536");
        }
        return Long.parseLong(text);
    }

    private static String oneOf(String option, String value, List<String> choices) {
        String lowerCase = value.toLowerCase(Locale.ROOT);
        if (!choices.contains(lowerCase)) {
            throw new Failure(option + " takes one of " + String.join(", ", choices) + "; not '" + value + "'");
        }
        return lowerCase;
    }
}
