package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.JitWatch;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** The client of a pair. Its arguments are an {@link Api} and a processor. */
public final class ClientMain implements Commands.Handler {
    private final JitWatch jit = new JitWatch();
    private final Client client;

    private ClientMain(Client client) {
        this.client = client;
    }

    public static void main(String[] arguments) throws Exception {
        int processor = Integer.parseInt(arguments[1]);
        Commands.run(() -> new ClientMain(
                switch (Api.valueOf(arguments[0])) {
                    case CORE -> new CoreClient(processor);
                    case NETTY -> new NettyClient(processor);
                }));
    }

    @Override
    public Object answer(String command, List<String> arguments) throws InterruptedException, ExecutionException {
        return switch (command) {
            case "connect" -> {
                client.connect(
                        Loopback.at(Integer.parseInt(arguments.getFirst())),
                        Workload.fromWords(arguments.subList(1, arguments.size())));
                yield "done";
            }
            case "turn" -> turn(Long.parseLong(arguments.getFirst()), Long.parseLong(arguments.getLast()));
            case "rest" -> jit.rest();
            default -> throw new IllegalArgumentException("there is no command " + command);
        };
    }

    /** Returns the nanoseconds for each message. What is sent before the start only wakes both ends and their caches. */
    private double turn(long startNanos, long endNanos) throws InterruptedException, ExecutionException {
        client.run(startNanos);
        long began = System.nanoTime();
        // A late start must not leave a turn too short to measure.
        long messages = client.run(Math.max(endNanos, began + (endNanos - startNanos) / 2));
        return (double) (System.nanoTime() - began) / (double) messages;
    }
}
