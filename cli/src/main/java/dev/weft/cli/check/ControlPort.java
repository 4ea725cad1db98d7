package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.cli.Failure;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Accepts control connections, which last until it is closed. */
final class ControlPort implements AutoCloseable {
    private final Context context;
    private final Worker worker;
    private final Queue<ConnectionRequest> requests = new ArrayDeque<>();

    final InetSocketAddress address;

    ControlPort(InetSocketAddress wanted, Config config) {
        context = Control.openContext(config, wanted.getAddress());
        try {
            worker = context.newWorker();
            address = worker.listen(wanted, requests::add).address();
        } catch (WeftException e) {
            context.close();
            throw new Failure(
                    "cannot listen on port " + wanted.getPort() + " (" + e.getMessage() + "); choose another with -p",
                    e);
        }
    }

    /** Returns null if nobody comes in this time. */
    @Nullable
    Control accept(Duration timeout) {
        if (!worker.await(() -> !requests.isEmpty(), timeout)) {
            return null;
        }
        ConnectionRequest request = requests.remove();
        return new Control(
                worker, worker.accept(request), request.remoteAddress().getAddress(), null);
    }

    @Override
    public void close() {
        context.close();
    }
}
