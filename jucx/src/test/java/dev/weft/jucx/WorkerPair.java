package dev.weft.jucx;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Two workers in two contexts of this process, with an endpoint from the first to the second. */
final class WorkerPair implements AutoCloseable {
    final UcpContext localContext;
    final UcpContext remoteContext;
    final UcpWorker local;
    final UcpWorker remote;
    final UcpEndpoint endpoint;

    WorkerPair(String transports) {
        UcpParams params = new UcpParams().setConfig("TLS", transports);
        localContext = new UcpContext(params);
        remoteContext = new UcpContext(params);
        local = localContext.newWorker(new UcpWorkerParams());
        remote = remoteContext.newWorker(new UcpWorkerParams());
        endpoint = local.newEndpoint(new UcpEndpointParams().setUcpAddress(remote.getAddress()));
    }

    static ByteBuffer longBuffer(long value) {
        return ByteBuffer.allocateDirect(Long.BYTES).putLong(0, value);
    }

    static ByteBuffer random(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return ByteBuffer.allocateDirect(length).put(0, bytes);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    static void progressUntil(BooleanSupplier condition, UcpWorker... workers) throws Exception {
        long deadline = System.nanoTime()
                + Duration.ofSeconds(Long.getLong("weft.patience", 60)).toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("the condition never held");
            }
            for (UcpWorker worker : workers) {
                worker.progress();
            }
            Thread.yield();
        }
    }

    /** Makes progress on both workers until the request completes, and returns its status. */
    int finish(UcpRequest request) throws Exception {
        progressUntil(request::isCompleted, local, remote);
        return request.getStatus();
    }

    UcpRequest sendActive(int id, ByteBuffer header, ByteBuffer data, long flags) {
        return endpoint.sendAmNonBlocking(
                id,
                UcxUtils.getAddress(header),
                header.remaining(),
                UcxUtils.getAddress(data),
                data.remaining(),
                flags,
                null);
    }

    @Override
    public void close() {
        localContext.close();
        remoteContext.close();
    }
}
