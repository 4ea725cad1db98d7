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
final class Pair implements AutoCloseable {
    final UcpContext nearContext;
    final UcpContext farContext;
    final UcpWorker near;
    final UcpWorker far;
    final UcpEndpoint endpoint;

    Pair(String transports) {
        UcpParams params = new UcpParams().setConfig("TLS", transports);
        nearContext = new UcpContext(params);
        farContext = new UcpContext(params);
        near = nearContext.newWorker(new UcpWorkerParams());
        far = farContext.newWorker(new UcpWorkerParams());
        endpoint = near.newEndpoint(new UcpEndpointParams().setUcpAddress(far.getAddress()));
    }

    static ByteBuffer word(long value) {
        return ByteBuffer.allocateDirect(Long.BYTES).putLong(0, value);
    }

    static ByteBuffer random(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return ByteBuffer.allocateDirect(length).put(0, bytes);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    static void until(BooleanSupplier condition, UcpWorker... workers) throws Exception {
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

    /** Returns its status. */
    int finish(UcpRequest request) throws Exception {
        until(request::isCompleted, near, far);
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
        nearContext.close();
        farContext.close();
    }
}
