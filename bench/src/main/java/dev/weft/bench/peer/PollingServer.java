package dev.weft.bench.peer;

import dev.weft.cli.Pinning;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A server that spins on a thread of its own. Only that thread uses the library, as in most programs. */
final class PollingServer implements Server {
    private static final int POLLS_PER_CALL = 64;

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Connector connector;
    private final int processor;
    private final boolean isFlow;
    private @Nullable Messenger messenger;
    private long flowEndNanos;
    private volatile boolean serving;

    PollingServer(Callable<Connector> opener, Traffic traffic, int processor)
            throws InterruptedException, ExecutionException {
        connector = thread.submit(opener).get();
        this.processor = processor;
        isFlow = !traffic.isPingPong();
    }

    @Override
    public String address() throws InterruptedException, ExecutionException {
        return thread.submit(connector::address).get();
    }

    @Override
    public void connect(String peerAddress) throws InterruptedException, ExecutionException {
        messenger = thread.submit(() -> connector.connect(peerAddress)).get();
        thread.execute(() -> Pinning.pin(List.of(processor)));
    }

    @Override
    public void resume() {
        serving = true;
        Messenger client = messenger;
        thread.execute(() -> {
            while (serving) {
                if (client == null) {
                    connector.progress();
                } else {
                    serve(client);
                }
            }
        });
    }

    @Override
    public void pause() throws InterruptedException, ExecutionException {
        serving = false;
        thread.submit(() -> {}).get();
    }

    @Override
    public long flowEndNanos() {
        return flowEndNanos;
    }

    @Override
    public String askCrowd(Function<Crowd, String> question) throws InterruptedException, ExecutionException {
        return thread.submit(() -> question.apply(connector.crowd())).get();
    }

    /** A method of its own, so that it gets an ordinary compilation and not an on-stack replacement. */
    private void serve(Messenger client) {
        for (int count = 0; count < POLLS_PER_CALL; count++) {
            if (client.poll()) {
                if (isFlow) {
                    flowEndNanos = System.nanoTime();
                }
                client.send(true);
            }
        }
    }
}
