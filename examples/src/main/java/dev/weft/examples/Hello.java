package dev.weft.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A client sends its name in a tagged message, and the server greets it. */
public final class Hello {
    private static final long NAME = 1;
    private static final long GREETING = 2;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private Hello() {}

    public static void main(String[] args) {
        if (args.length == 3 && args[0].equals("server")) {
            server(new InetSocketAddress(args[1], Integer.parseInt(args[2])));
        } else if (args.length == 4 && args[0].equals("client")) {
            client(new InetSocketAddress(args[1], Integer.parseInt(args[2])), args[3]);
        } else {
            System.err.println("Usage: Hello server HOST PORT | client HOST PORT NAME");
            System.exit(2);
        }
    }

    static void server(InetSocketAddress address) {
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            List<Endpoint> clients = new ArrayList<>();
            Listener listener = worker.listen(address, request -> clients.add(worker.accept(request)));
            IO.println("Listening on port " + listener.address().getPort());

            String greeting = "Hello, " + receive(worker, NAME);
            clients.getFirst().send(MemorySegment.ofArray(greeting.getBytes(UTF_8)), GREETING);
            clients.getFirst().close().await(TIMEOUT);
        }
    }

    static void client(InetSocketAddress address, String name) {
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            Endpoint server = worker.connect(address);
            server.send(MemorySegment.ofArray(name.getBytes(UTF_8)), NAME).await(TIMEOUT);
            IO.println("Connected over " + server.lanes());
            IO.println(receive(worker, GREETING));
            server.close().await(TIMEOUT);
        }
    }

    static String receive(Worker worker, long tag) {
        byte[] bytes = new byte[256];
        Request received = worker.receive(MemorySegment.ofArray(bytes), tag).await(TIMEOUT);
        return new String(bytes, 0, (int) received.length(), UTF_8);
    }
}
