package dev.weft.bench.scale;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.bench.model.Measurement;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A server, given a port; or its client, given also the {@code System.nanoTime} at which it was started. On Linux, all
 * processes share that clock. The client prints how long it took to get an answer.
 */
public final class FirstMessage {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final long TAG = 1;

    private FirstMessage() {}

    public static void main(String[] arguments) throws InterruptedException {
        InetSocketAddress address =
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
        try (Context context = Context.open()) {
            if (arguments.length == 1) {
                rehearse(context, new InetSocketAddress(address.getAddress(), 0));
                Worker worker = context.newWorker();
                List<Endpoint> clients = new ArrayList<>();
                worker.listen(address, request -> clients.add(worker.accept(request)));
                answer(worker, clients);
            } else {
                long nanos = call(context.newWorker(), address) - Long.parseLong(arguments[1]);
                System.out.println(new Measurement((double) nanos).toLine());
            }
        }
    }

    /** Serves a client of its own first, so that only the real client's start is timed. */
    private static void rehearse(Context context, InetSocketAddress anyPort) throws InterruptedException {
        Worker worker = context.newWorker();
        List<Endpoint> clients = new ArrayList<>();
        InetSocketAddress address = worker.listen(anyPort, request -> clients.add(worker.accept(request)))
                .address();
        Thread client = Thread.ofPlatform().start(() -> call(context.newWorker(), address));
        answer(worker, clients);
        client.join();
    }

    private static void answer(Worker worker, List<Endpoint> clients) {
        MemorySegment message = MemorySegment.ofArray(new byte[Long.BYTES]);
        worker.receive(message, TAG).await(TIMEOUT);
        clients.getFirst().send(message, TAG);
        clients.getFirst().close().awaitDone(TIMEOUT);
    }

    /** Returns when the answer came. */
    private static long call(Worker worker, InetSocketAddress address) {
        MemorySegment message = MemorySegment.ofArray(new byte[Long.BYTES]);
        Endpoint server = worker.connect(address);
        server.send(message, TAG).await(TIMEOUT);
        worker.receive(message, TAG).await(TIMEOUT);
        long answered = System.nanoTime();
        server.close().awaitDone(TIMEOUT);
        return answered;
    }
}
