package dev.weft.jucx;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpAmData;
import org.openucx.jucx.ucp.UcpConnectionRequest;
import org.openucx.jucx.ucp.UcpConstants;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpListener;
import org.openucx.jucx.ucp.UcpListenerParams;
import org.openucx.jucx.ucp.UcpMemMapParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRemoteKey;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

/**
 * One process of {@link InteropTest}: a program that knows only JUCX. It makes the calls of spark-rapids, SparkUCX and
 * hadroNIO, first behind a listener and then by worker address. Its argument is the server's port, or 0 to be the server.
 */
public final class InteropProgram {
    private static final int[] SIZES = {1, 8, 5_000, 100_000, 3 << 20};
    private static final int REGION = 1 << 20;
    private static final long CLIENT_ID = 42;

    private final UcpContext context = new UcpContext(new UcpParams()
            .requestTagFeature()
            .requestAmFeature()
            .requestRmaFeature()
            .requestStreamFeature()
            .requestWakeupFeature()
            .setMtWorkersShared(true));
    private final UcpWorker worker = context.newWorker(
            new UcpWorkerParams().requestWakeupTagSend().requestWakeupTagRecv().setClientId(CLIENT_ID));
    private final ArrayDeque<ReceivedMessage> activeMessages = new ArrayDeque<>();
    private final List<Integer> failures = new ArrayList<>();

    /** JUCX does not keep buffers alive. */
    private final List<ByteBuffer> buffers = new ArrayList<>();

    private UcpEndpoint endpoint;

    private record ReceivedMessage(long header, UcpAmData data, UcpEndpoint reply) {}

    private InteropProgram() {}

    public static void main(String[] arguments) throws Exception {
        new InteropProgram().run(Integer.parseInt(arguments[0]));
        System.out.println("passed on "
                + UcpContext.class.getProtectionDomain().getCodeSource().getLocation());
    }

    private void run(int port) throws Exception {
        worker.setAmRecvHandler(
                1,
                (header, length, data, reply) -> {
                    activeMessages.add(new ReceivedMessage(
                            UcxUtils.getByteBufferView(header, length).getLong(), data, reply));
                    return STATUS.UCS_INPROGRESS;
                },
                UcpConstants.UCP_AM_FLAG_WHOLE_MSG | UcpConstants.UCP_AM_FLAG_PERSISTENT_DATA);
        UcpEndpoint throughListener = port == 0 ? serve() : connect(port);
        endpoint = throughListener;
        runAllOperations();
        check(
                throughListener.getRemoteAddress().getAddress().isLoopbackAddress()
                        && throughListener.getLocalAddress().getPort() != 0,
                "socket addresses");

        UcpEndpoint byAddress =
                worker.newEndpoint(params().setNoLoopbackMode().setUcpAddress(exchange(worker.getAddress())));
        endpoint = byAddress;
        runAllOperations();

        endpoint = throughListener;
        exchange(pattern(1));
        worker.removeAmRecvHandler(1);
        if (port == 0) {
            progressUntil(() -> failures.contains(STATUS.UCS_ERR_CONNECTION_RESET));
        } else {
            finish(throughListener.closeNonBlockingFlush());
        }
        finish(byAddress.closeNonBlockingForce());
        if (port == 0) {
            finish(throughListener.closeNonBlockingForce());
        }
        worker.close();
        context.close();
    }

    private UcpEndpointParams params() {
        return new UcpEndpointParams()
                .setPeerErrorHandlingMode()
                .setErrorHandler((_, status, _) -> failures.add(status));
    }

    /** Listens on another worker than the one that accepts, and rejects the first client. */
    private UcpEndpoint serve() throws Exception {
        ArrayDeque<UcpConnectionRequest> clients = new ArrayDeque<>();
        UcpWorker listenerWorker = context.newWorker(new UcpWorkerParams());
        UcpListener listener = listenerWorker.newListener(new UcpListenerParams()
                .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .setConnectionHandler(clients::add));
        System.out.println("port " + listener.getAddress().getPort());
        progressUntil(listenerWorker, () -> !clients.isEmpty());
        clients.remove().reject();
        progressUntil(listenerWorker, () -> !clients.isEmpty());
        UcpConnectionRequest client = clients.remove();
        check(client.getClientId() == CLIENT_ID && client.getClientAddress() != null, "the client's id and address");
        UcpEndpoint accepted = worker.newEndpoint(params().setConnectionRequest(client));
        succeed(accepted.flushNonBlocking(null));
        listener.close();
        listenerWorker.close();
        return accepted;
    }

    private UcpEndpoint connect(int port) throws Exception {
        InetSocketAddress server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        UcpEndpoint rejected = worker.newEndpoint(params().setSocketAddress(server));
        progressUntil(() -> !failures.isEmpty());
        check(failures.equals(List.of(STATUS.UCS_ERR_REJECTED)), "a rejection, not " + failures);
        finish(rejected.closeNonBlockingForce());
        return worker.newEndpoint(params().setSocketAddress(server).sendClientId());
    }

    private void runAllOperations() throws Exception {
        for (int size : SIZES) {
            check(exchange(pattern(size)).equals(pattern(size)), "a tagged message of " + size);
            stream(size);
            active(size, UcpConstants.UCP_AM_SEND_FLAG_EAGER);
            active(size, UcpConstants.UCP_AM_SEND_FLAG_RNDV);
        }
        remoteMemory();
        UcpRequest never = worker.recvTaggedNonBlocking(empty(8), 99, -1, null);
        worker.cancelRequest(never);
        check(finish(never) == STATUS.UCS_ERR_CANCELED, "a cancellation");
        worker.signal();
        worker.waitForEvents();
    }

    /** Sends a tagged message, and returns the peer's. */
    private ByteBuffer exchange(ByteBuffer message) throws Exception {
        buffers.add(message);
        UcpRequest send = endpoint.sendTaggedNonBlocking(message, 0x107, null);
        progressUntil(() -> worker.tagProbeNonBlocking(7, 0xFF, false) != null);
        ByteBuffer answer =
                empty((int) worker.tagProbeNonBlocking(7, 0xFF, false).getRecvLength());
        UcpRequest receive = worker.recvTaggedNonBlocking(answer, 7, 0xFF, null);
        succeed(receive);
        succeed(send);
        check(receive.getSenderTag() == 0x107 && receive.getRecvSize() == answer.capacity(), "the tag and length");
        return answer;
    }

    private void stream(int size) throws Exception {
        long source = UcxUtils.getAddress(pattern(size));
        ByteBuffer target = empty(size);
        UcpRequest send =
                endpoint.sendStreamNonBlocking(new long[] {source, source + 1}, new long[] {1, size - 1}, null);
        succeed(endpoint.recvStreamNonBlocking(target, UcpConstants.UCP_STREAM_RECV_FLAG_WAITALL, null));
        succeed(send);
        check(target.equals(pattern(size)), "a stream of " + size);
    }

    private void active(int size, long protocol) throws Exception {
        long header = UcxUtils.getAddress(empty(8).putLong(0, size));
        UcpRequest send = endpoint.sendAmNonBlocking(
                1,
                header,
                8,
                UcxUtils.getAddress(pattern(size)),
                size,
                protocol | UcpConstants.UCP_AM_SEND_FLAG_REPLY,
                null,
                MEMORY_TYPE.UCS_MEMORY_TYPE_HOST);
        progressUntil(() -> !activeMessages.isEmpty());
        ReceivedMessage message = activeMessages.remove();
        UcpAmData data = message.data;
        check(
                message.header == size && data.getLength() == size && endpoint.equals(message.reply),
                "the header, length and sender");
        check(data.isDataValid() == (protocol == UcpConstants.UCP_AM_SEND_FLAG_EAGER), "the protocol for " + size);
        ByteBuffer target = empty(size);
        if (data.isDataValid()) {
            target.put(0, UcxUtils.getByteBufferView(data.getDataAddress(), size), 0, size);
            data.close();
        } else {
            succeed(data.receive(UcxUtils.getAddress(target), null));
        }
        succeed(send);
        check(target.equals(pattern(size)), "an active message of " + size);
    }

    private void remoteMemory() throws Exception {
        UcpMemory allocated = context.memoryMap(
                new UcpMemMapParams().allocate().setLength(REGION).nonBlocking());
        for (UcpMemory memory : List.of(allocated, context.registerMemory(empty(REGION)))) {
            long address = exchange(empty(8).putLong(0, memory.getAddress())).getLong(0);
            UcpRemoteKey key = endpoint.unpackRemoteKey(exchange(memory.getRemoteKeyBuffer()));
            ByteBuffer data = pattern(REGION - 8);
            succeed(endpoint.putNonBlocking(data, address + 8, key, null));
            succeed(worker.flushNonBlocking(null));
            ByteBuffer back = empty(REGION - 8);
            succeed(endpoint.getNonBlocking(address + 8, key, back.slice(0, 100), null));
            endpoint.getNonBlockingImplicit(address + 108, key, back.slice(100, REGION - 108));
            succeed(endpoint.flushNonBlocking(null));
            check(back.equals(data), "what was got");
            exchange(pattern(1));
            check(
                    UcxUtils.getByteBufferView(memory.getAddress() + 8, REGION - 8)
                            .equals(data),
                    "what was put");
            key.close();
            memory.deregister();
        }
    }

    private ByteBuffer empty(int size) {
        buffers.add(ByteBuffer.allocateDirect(size));
        return buffers.getLast();
    }

    private ByteBuffer pattern(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return empty(size).put(0, bytes);
    }

    private void succeed(UcpRequest request) throws Exception {
        check(finish(request) == STATUS.UCS_OK, "success, not status " + request.getStatus());
    }

    private int finish(UcpRequest request) throws Exception {
        progressUntil(request::isCompleted);
        return request.getStatus();
    }

    private void progressUntil(BooleanSupplier condition) throws Exception {
        progressUntil(worker, condition);
    }

    private static void progressUntil(UcpWorker worker, BooleanSupplier condition) throws Exception {
        while (!condition.getAsBoolean()) {
            if (worker.progress() == 0 && !condition.getAsBoolean()) {
                worker.waitForEvents();
            }
        }
    }

    private static void check(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError("wrong: " + what);
        }
    }
}
