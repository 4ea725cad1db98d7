package dev.weft.jucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpListener;
import org.openucx.jucx.ucp.UcpListenerParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Behaviour that JUCX does not document, but that programs rely on because native UCX provides it. */
class ImplicitBehaviourTest {
    @Test
    void aMappedFileCanBeRegistered(@TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("data"), new byte[4096]);
        try (WorkerPair pair = new WorkerPair("sm");
                FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
                UcpMemory memory =
                        pair.remoteContext.registerMemory(channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096))) {
            assertThat(memory.getLength()).isEqualTo(4096);
        }
    }

    @Test
    void aHandlerThatAnotherSetsGetsTheNextMessage() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            List<Integer> seen = new ArrayList<>();
            pair.remote.setAmRecvHandler(1, (_, _, _, _) -> {
                pair.remote.setAmRecvHandler(2, (_, _, _, _) -> seen.add(2) ? 0 : -1);
                return seen.add(1) ? 0 : -1;
            });
            ByteBuffer data = WorkerPair.longBuffer(1);
            pair.sendActive(1, data, data, 0);
            pair.sendActive(2, data, data, 0);

            WorkerPair.progressUntil(() -> seen.size() == 2, pair.local, pair.remote);
            assertThat(seen).containsExactly(1, 2);
        }
    }

    @Test
    void aReceivePostedByACallbackDoesNotOvertakeAnEarlierOne() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            List<Long> order = new ArrayList<>();
            postReceive(pair, order, () -> postReceive(pair, order, () -> {}));
            postReceive(pair, order, () -> {});
            for (long number = 1; number <= 3; number++) {
                pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(number), 0, null);
            }
            pair.local.progressRequest(pair.endpoint.flushNonBlocking(null));

            WorkerPair.progressUntil(() -> order.size() == 3, pair.remote);
            assertThat(order).containsExactly(1L, 2L, 3L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm,tcp", "tcp"})
    void aClientFlushesWhileNobodyDrivesTheListenersWorker(String transports) throws Exception {
        UcpParams params = new UcpParams().setConfig("TLS", transports);
        try (UcpContext serverContext = new UcpContext(params);
                UcpContext clientContext = new UcpContext(params)) {
            UcpWorker server = serverContext.newWorker(new UcpWorkerParams());
            UcpWorker client = clientContext.newWorker(new UcpWorkerParams());
            UcpListener listener = server.newListener(new UcpListenerParams()
                    .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .setConnectionHandler(
                            request -> server.newEndpoint(new UcpEndpointParams().setConnectionRequest(request))));
            UcpEndpoint endpoint = client.newEndpoint(new UcpEndpointParams().setSocketAddress(listener.getAddress()));
            WorkerPair.progressUntil(endpoint.flushNonBlocking(null)::isCompleted, client, server);

            endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(1), null);
            UcpRequest flush = endpoint.flushNonBlocking(null);

            WorkerPair.progressUntil(flush::isCompleted, client);
            assertThat(flush.getStatus()).isZero();
        }
    }

    @Test
    void cancellingWakesAnArmedWorker() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            pair.finish(pair.endpoint.flushNonBlocking(null));
            UcpRequest receive = pair.local.recvTaggedNonBlocking(WorkerPair.longBuffer(0), 9, -1, new UcxCallback() {
                @Override
                public void onError(int status, String message) {}
            });
            WorkerPair.progressUntil(() -> tryArm(pair), pair.local, pair.remote);
            pair.local.cancelRequest(receive);

            pair.local.progress();
            assertThat(receive.isCompleted()).isTrue();
            assertThatThrownBy(pair.local::arm).as("the wake-up is still owed").isInstanceOf(UcxException.class);
        }
    }

    private static boolean tryArm(WorkerPair pair) {
        try {
            pair.local.arm();
            return true;
        } catch (UcxException busy) {
            return false;
        }
    }

    private static void postReceive(WorkerPair pair, List<Long> order, Runnable next) {
        ByteBuffer buffer = WorkerPair.longBuffer(0);
        pair.remote.recvTaggedNonBlocking(buffer, 0, -1, new UcxCallback() {
            @Override
            public void onSuccess(UcpRequest request) {
                order.add(buffer.getLong(0));
                next.run();
            }
        });
    }
}
