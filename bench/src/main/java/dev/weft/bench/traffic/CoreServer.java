package dev.weft.bench.traffic;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.Pinning;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A server on the core API, whose one worker spins. */
final class CoreServer implements Server {
    private static final int POLLS_PER_CALL = 64;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private final Map<ClientKind, Integer> ports = new EnumMap<>(ClientKind.class);
    private final List<Endpoint> idle = new ArrayList<>();
    private final List<Request> unsent = new ArrayList<>();
    private final MemorySegment dropped = Arena.global().allocate(64 << 10);
    private final MemorySegment output = Arena.global().allocate(UNSENT_BYTES);
    private @Nullable Workload expected;
    private @Nullable Messenger healthy;
    private volatile boolean serving;

    CoreServer(int processor) throws InterruptedException, ExecutionException {
        for (ClientKind kind : ClientKind.values()) {
            ports.put(
                    kind,
                    worker.listen(Loopback.at(0), client -> admit(kind, worker.accept(client)))
                            .address()
                            .getPort());
        }
        Pinning.pinThreadOf(thread, processor);
    }

    @Override
    public int port(ClientKind kind) {
        return Objects.requireNonNull(ports.get(kind));
    }

    @Override
    public void expect(Workload workload) throws InterruptedException, ExecutionException {
        thread.submit(() -> {
                    if (healthy != null) {
                        healthy.close();
                    }
                    healthy = null;
                    expected = workload;
                })
                .get();
    }

    @Override
    public void resume() {
        serving = true;
        thread.execute(() -> {
            while (serving) {
                serveAWhile();
            }
        });
    }

    @Override
    public void pause() throws InterruptedException, ExecutionException {
        serving = false;
        thread.submit(() -> {}).get();
    }

    @Override
    public long idleClients() throws InterruptedException, ExecutionException {
        return thread.submit(
                        () -> idle.stream().filter(each -> each.status().isOk()).count())
                .get();
    }

    @Override
    public long stalledClients() throws InterruptedException, ExecutionException {
        return thread.submit(
                        () -> unsent.stream().filter(each -> !each.isDone()).count())
                .get();
    }

    /** It is a method so that it is compiled as one, and not only in the middle of a loop. */
    private void serveAWhile() {
        Messenger client = healthy;
        if (client == null) {
            worker.progress();
            return;
        }
        for (int count = 0; count < POLLS_PER_CALL; count++) {
            if (client.poll()) {
                client.send(true);
            }
        }
    }

    private void admit(ClientKind kind, Endpoint client) {
        switch (kind) {
            case HEALTHY -> healthy = new Messenger(context, worker, client, Objects.requireNonNull(expected));
            case IDLE -> {
                idle.add(client);
                drop(client, worker.newRequest().onCompletion(read -> drop(client, read)));
            }
            case STALLED -> unsent.add(client.stream().send(output));
        }
    }

    private void drop(Endpoint client, Request read) {
        if (read.status().isOk()) {
            client.stream().receive(dropped, 0, dropped.byteSize(), read);
        }
    }
}
