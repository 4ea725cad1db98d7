package dev.weft.bench.peer;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The crowd of a server on the core API. */
final class WeftCrowd implements Crowd {
    private final List<Endpoint> idle = new ArrayList<>();
    private final List<Request> unsent = new ArrayList<>();
    private final MemorySegment dropped = Arena.global().allocate(64 << 10);
    private final MemorySegment output = Arena.global().allocate(BYTES_FOR_STALLED_CLIENT);
    private final int idlePort;
    private final int stalledPort;

    WeftCrowd(Worker worker) {
        idlePort = listen(worker, client -> {
            idle.add(client);
            drop(client, worker.newRequest().onCompletion(read -> drop(client, read)));
        });
        stalledPort = listen(worker, client -> unsent.add(client.stream().send(output)));
    }

    @Override
    public String ports() {
        return idlePort + " " + stalledPort;
    }

    @Override
    public String count() {
        return idle.stream().filter(client -> client.status().isOk()).count() + " "
                + unsent.stream().filter(send -> !send.isDone()).count();
    }

    private static int listen(Worker worker, Consumer<Endpoint> onAccepted) {
        return worker.listen(Loopback.at(0), request -> onAccepted.accept(worker.accept(request)))
                .address()
                .getPort();
    }

    private void drop(Endpoint client, Request read) {
        if (read.status().isOk()) {
            client.stream().receive(dropped, 0, dropped.byteSize(), read);
        }
    }
}
