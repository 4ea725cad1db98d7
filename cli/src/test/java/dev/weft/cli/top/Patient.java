package dev.weft.cli.top;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.WorkerThread;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A process with each kind of stall, on workers that are named after it by their threads. */
final class Patient {
    static final String HOSTILE_NAME = "undriven\u001b[2J\n\u202e";

    private static final Context CONTEXT = Context.open(Config.fromEnvironment().with("WEFT_RECEIVE_BUDGET", "256k"));
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private Patient() {}

    /** With no argument it is just a server, and otherwise has the port of one. */
    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length == 0) {
            IO.println("port " + serve("server").getPort());
        } else {
            WorkerThread client = start("frozen-peer");
            Endpoint toFrozen = client.call(worker ->
                    worker.connect(new InetSocketAddress(ANY_PORT.getAddress(), Integer.parseInt(arguments[0]))));
            client.await(_ -> toFrozen.flush(), Duration.ofMinutes(1));
            Thread.ofPlatform().start(() -> {
                while (true) {
                    client.execute(() -> toFrozen.sendActive(1, MemorySegment.NULL, MemorySegment.NULL));
                    LockSupport.parkNanos(100_000_000);
                }
            });

            InetSocketAddress full = serve("full-budget");
            start("flooder").call(worker -> {
                Endpoint endpoint = worker.connect(full);
                return Stream.generate(() -> endpoint.send(MemorySegment.ofArray(new byte[1000]), 1))
                        .limit(1000)
                        .toList();
            });
            InetSocketAddress healthy = serve("healthy");
            start("no-receive")
                    .call(worker -> worker.connect(healthy).send(MemorySegment.ofArray(new byte[1 << 20]), 0x2a));
            Thread.currentThread().setName(HOSTILE_NAME);
            CONTEXT.newWorker().listen(ANY_PORT, _ -> {});
            IO.println("ready");
        }
        Thread.currentThread().join();
    }

    private static WorkerThread start(String name) {
        WorkerThread thread = WorkerThread.start(CONTEXT.newWorker());
        thread.execute(() -> Thread.currentThread().setName(name));
        return thread;
    }

    private static InetSocketAddress serve(String name) {
        return start(name).call(worker -> {
            worker.onOtherActiveMessages(_ -> {});
            return worker.listen(ANY_PORT, worker::accept).address();
        });
    }
}
