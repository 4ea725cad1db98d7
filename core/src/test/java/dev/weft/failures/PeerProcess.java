package dev.weft.failures;

import static dev.weft.testing.ChildJvm.PATIENCE;

import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A worker in a child JVM that serves {@link EchoProtocol} and sleeps when idle. It answers each line of its standard input with
 * {@code COMMAND: ANSWER}. Commands run outside callbacks, so they may wait; subclasses add their own.
 */
class PeerProcess {
    final Context context = Context.open();
    final Worker worker = context.newWorker();
    private final Queue<String> commands = new ConcurrentLinkedQueue<>();
    private long accepted;
    private long failures;

    /** The endpoint of the latest {@code connect} command. */
    Endpoint endpoint;

    public static void main(String[] arguments) {
        new PeerProcess().run();
    }

    final void run() {
        EchoProtocol.serve(worker);
        Thread.ofPlatform().daemon().start(() -> {
            for (String line = IO.readln(); line != null; line = IO.readln()) {
                commands.add(line);
                worker.wakeUp();
            }
            Runtime.getRuntime().halt(0);
        });
        while (true) {
            worker.await(this::hasCommand, Duration.ofDays(1));
            String[] words = commands.remove().split(" ", -1);
            IO.println(words[0] + ": " + handleCommand(words));
        }
    }

    final boolean hasCommand() {
        return !commands.isEmpty();
    }

    Object handleCommand(String[] words) {
        return switch (words[0]) {
            case "listen" ->
                worker.listen(ProcessFixture.ANY_PORT, this::accept).address().getPort();
            case "address" -> "@" + worker.address();
            case "connect" -> {
                endpoint = connect(words[1]);
                endpoint.flush().await(PATIENCE);
                yield endpoint.lanes().getFirst();
            }
            case "accepted" -> accepted;
            case "failures" -> failures;
            case "statistic" -> worker.statistics().get(words[1]);
            case "usage" -> ResourceUsage.measure().toLine();
            default -> throw new IllegalArgumentException("no command is called " + words[0]);
        };
    }

    final Endpoint connect(String target) {
        return connect(worker, target);
    }

    /** Connects to the port or address with which another peer answered {@code listen} or {@code address}. */
    static Endpoint connect(Worker worker, String target) {
        return target.startsWith("@")
                ? worker.connect(WorkerAddress.of(HexFormat.of().parseHex(target.substring(1))))
                : worker.connect(new InetSocketAddress(ProcessFixture.ANY_PORT.getAddress(), Integer.parseInt(target)));
    }

    private void accept(ConnectionRequest request) {
        accepted++;
        worker.accept(request).onDisconnect(_ -> failures++);
    }
}
