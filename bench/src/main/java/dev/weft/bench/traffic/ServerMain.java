package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.JitWatch;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** The server of a pair. Its arguments are an {@link Api} and a processor. */
public final class ServerMain implements Commands.Handler {
    private final JitWatch jit = new JitWatch();
    private final Server server;

    private ServerMain(Server server) {
        this.server = server;
    }

    public static void main(String[] arguments) throws Exception {
        int processor = Integer.parseInt(arguments[1]);
        Commands.run(() -> new ServerMain(
                switch (Api.valueOf(arguments[0])) {
                    case CORE -> new CoreServer(processor);
                    case NETTY -> new NettyServer(processor);
                }));
    }

    @Override
    public Object answer(String command, List<String> arguments) throws InterruptedException, ExecutionException {
        switch (command) {
            case "port" -> {
                return server.port(ClientKind.valueOf(arguments.getFirst()));
            }
            case "rest" -> {
                return jit.rest();
            }
            case "census" -> {
                return server.idleClients() + " " + server.stalledClients();
            }
            case "expect" -> server.expect(Workload.fromWords(arguments));
            case "resume" -> server.resume();
            case "pause" -> server.pause();
            default -> throw new IllegalArgumentException("there is no command " + command);
        }
        return "done";
    }
}
