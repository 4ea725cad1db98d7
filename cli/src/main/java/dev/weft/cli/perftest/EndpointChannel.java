package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.cli.Failure;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Duration;

/**
 * A Weft endpoint's stream in place of the control socket, so that a secured test has no port without security, and
 * a test that resumes depends on no single link. It has a context of its own, and makes progress only inside its calls,
 * so no thread competes with the measured loop.
 */
final class EndpointChannel implements ByteChannel {
    /** Bounds the waits that should end at once. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final Context context;
    private final Worker worker;
    private final Endpoint endpoint;
    private final Request receive;
    private boolean open = true;

    /** Takes the context over. */
    EndpointChannel(Context context, Worker worker, Endpoint endpoint) {
        this.context = context;
        this.worker = worker;
        this.endpoint = endpoint;
        receive = worker.newRequest();
    }

    /** Keeps the bytes on the one socket, whichever transports and devices the test is to measure. */
    static Context openContext(Config config) {
        return Context.open(config.with("UCX_TLS", "tcp").with("UCX_NET_DEVICES", "all"));
    }

    /** @throws IOException if nothing answers at this address, so that another is worth a try */
    static EndpointChannel connect(InetSocketAddress server, Config config, Duration timeout) throws IOException {
        Context context = openContext(config);
        try {
            Worker worker = context.newWorker();
            Endpoint endpoint = worker.connect(server);
            if (!worker.await(() -> !endpoint.status().equals(Status.IN_PROGRESS), timeout)) {
                throw new ConnectException("no answer in " + timeout.toSeconds()
                        + " s; this end is secured, so the server must be weft perftest with the same secret");
            }
            Status status = endpoint.status();
            if (status.equals(Status.CONNECTION_REFUSED) || status.equals(Status.UNREACHABLE)) {
                throw new ConnectException(status.toString());
            } else if (!status.isOk()) {
                throw new Failure("cannot connect to the server (" + status + ")");
            }
            return new EndpointChannel(context, worker, endpoint);
        } catch (IOException | RuntimeException e) {
            context.close();
            throw e;
        }
    }

    /** Connects by worker address, to a peer that calls this at the same step. */
    static EndpointChannel connect(Control control, Config config, Control.IdleStrategy idleStrategy) {
        Context context = Context.open(config);
        try {
            Worker worker = context.newWorker();
            Control.IdleStrategy progress = waitedNanos -> {
                worker.progress();
                idleStrategy.idle(waitedNanos);
            };
            Endpoint endpoint = worker.connect(
                    WorkerAddress.of(control.exchange(worker.address().toBytes(), progress)));
            while (!worker.await(() -> !endpoint.status().equals(Status.IN_PROGRESS), Session.CONTROL_SLEEP)) {
                control.checkPeer();
            }
            if (!endpoint.status().isOk()) {
                throw Connection.failure("the control connection", endpoint.status());
            }
            control.barrier(progress);
            return new EndpointChannel(context, worker, endpoint);
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }
    }

    @Override
    public synchronized int read(ByteBuffer target) throws IOException {
        worker.progress();
        int count = (int) Math.min(endpoint.stream().available(), target.remaining());
        if (count > 0) {
            endpoint.stream().receiveFully(MemorySegment.ofBuffer(target), 0, count, receive);
            receive.await(TIMEOUT);
            target.position(target.position() + count);
            return count;
        }
        if (endpoint.status().equals(Status.CLOSED_BY_PEER)) {
            return -1;
        }
        checkEndpoint();
        return 0;
    }

    /** Takes all the bytes. If they cannot be sent, a later read fails. */
    @Override
    public synchronized int write(ByteBuffer source) throws IOException {
        checkEndpoint();
        byte[] copy = new byte[source.remaining()];
        source.get(copy);
        endpoint.stream().send(MemorySegment.ofArray(copy));
        worker.progress();
        return copy.length;
    }

    private void checkEndpoint() throws IOException {
        Status status = endpoint.status();
        if (!status.isOk() && !status.equals(Status.IN_PROGRESS)) {
            throw new IOException(status.toString());
        }
    }

    @Override
    public synchronized boolean isOpen() {
        return open;
    }

    /** Closes gracefully, because the peer may not have read the last barrier yet. */
    @Override
    public synchronized void close() {
        if (open) {
            open = false;
            try (context) {
                endpoint.close().awaitDone(TIMEOUT);
            }
        }
    }
}
