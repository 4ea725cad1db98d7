package dev.weft.bench.pipe;

import dev.weft.bench.model.Measurement;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One of the two JVMs. Its arguments are a {@link Pipe}'s class and an {@link End}; the client prints the figures. */
public final class PipeMain {
    private static final String FIGURES = "figures";

    private PipeMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, ReflectiveOperationException {
        // These loops never look at their peer, so they must not outlive whoever would stop them.
        Thread.ofPlatform().daemon().start(PipeMain::exitWithParent);
        End end = End.fromArguments(List.of(arguments).subList(1, arguments.length));
        try (SocketChannel peer = meet(end);
                Pipe pipe = Class.forName(arguments[0])
                        .asSubclass(Pipe.class)
                        .getConstructor(End.class, SocketChannel.class)
                        .newInstance(end, peer)) {
            pinThisThread(end.processor());
            if (end.isServer()) {
                new Echo(pipe).serve();
            } else {
                System.out.println(format(new Exerciser(pipe, end.workload()).measure(end.seconds())));
            }
        }
    }

    /** Finds the figures in what a client printed. */
    public static Optional<Measurement> parse(String output) {
        return output.lines()
                .filter(line -> line.startsWith(FIGURES + " "))
                .findFirst()
                .map(line -> {
                    String[] words = line.split(" ", -1);
                    Map<Double, Double> percentiles = new HashMap<>();
                    for (int index = 3; index < words.length; index += 2) {
                        percentiles.put(Double.valueOf(words[index]), Double.valueOf(words[index + 1]));
                    }
                    return new Measurement(Double.parseDouble(words[1]), percentiles, Double.parseDouble(words[2]));
                });
    }

    /** Standard input is a pipe that the parent holds and never writes to. */
    static void exitWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("lost the parent: " + e);
        }
        System.exit(1);
    }

    static String format(Measurement measurement) {
        StringBuilder line = new StringBuilder(FIGURES + " " + measurement.nanos() + " " + measurement.cpuNanos());
        measurement.nanosByPercentile().forEach((rank, nanos) -> line.append(" " + rank + " " + nanos));
        return line.toString();
    }

    static SocketChannel meet(End end) throws IOException {
        InetSocketAddress address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), end.port());
        if (!end.isServer()) {
            return SocketChannel.open(address).setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
        try (ServerSocketChannel door = ServerSocketChannel.open()) {
            return door.bind(address).accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
    }

    /** Leaves the JIT's and the library's own threads free, as {@code weft perftest -c} does. */
    static void pinThisThread(int processor) throws IOException, InterruptedException {
        String thread = String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName());
        Process taskset = new ProcessBuilder("taskset", "-pc", String.valueOf(processor), thread)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT)
                .start();
        if (taskset.waitFor() != 0) {
            throw new IOException("cannot pin to processor " + processor);
        }
    }
}
