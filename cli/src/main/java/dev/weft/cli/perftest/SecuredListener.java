package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A Weft listener in place of ucx_perftest's port. It never hears of strangers, whom Weft refuses with a warning. */
final class SecuredListener implements ControlListener {
    private final Context context;
    private final Worker worker;
    private final Listener listener;
    private final Queue<ConnectionRequest> requests = new ArrayDeque<>();
    private boolean handedOver;
    private boolean closed;

    SecuredListener(InetSocketAddress address, Config config) throws BindException {
        context = EndpointChannel.openContext(config);
        try {
            worker = context.newWorker();
            listener = worker.listen(address, requests::add);
        } catch (WeftException e) {
            context.close();
            BindException failure = new BindException(e.getMessage());
            failure.initCause(e);
            throw failure;
        }
    }

    @Override
    public int port() {
        return listener.address().getPort();
    }

    @Override
    public @Nullable SocketControl accept(Duration timeout) {
        if (!worker.await(() -> !requests.isEmpty(), timeout)) {
            return null;
        }
        ConnectionRequest request = requests.remove();
        Endpoint endpoint = worker.accept(request);
        handedOver = true;
        return new SocketControl(new EndpointChannel(context, worker, endpoint), request.remoteAddress());
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (handedOver) {
            listener.close();
        } else {
            context.close();
        }
    }
}
