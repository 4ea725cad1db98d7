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

/** What programs get from JUCX without asking, because native UCX does each thing inside the call. */
class HabitsTest {
    @Test
    void aMappedFileCanBeRegistered(@TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("data"), new byte[4096]);
        try (Pair pair = new Pair("sm");
                FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
                UcpMemory memory =
                        pair.farContext.registerMemory(channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096))) {
            assertThat(memory.getLength()).isEqualTo(4096);
        }
    }

    @Test
    void aHandlerThatAnotherSetsGetsTheNextMessage() throws Exception {
        try (Pair pair = new Pair("sm")) {
            List<Integer> seen = new ArrayList<>();
            pair.far.setAmRecvHandler(1, (_, _, _, _) -> {
                pair.far.setAmRecvHandler(2, (_, _, _, _) -> seen.add(2) ? 0 : -1);
                return seen.add(1) ? 0 : -1;
            });
            ByteBuffer word = Pair.word(1);
            pair.sendActive(1, word, word, 0);
            pair.sendActive(2, word, word, 0);

            Pair.until(() -> seen.size() == 2, pair.near, pair.far);
            assertThat(seen).containsExactly(1, 2);
        }
    }

    @Test
    void aReceivePostedByACallbackDoesNotOvertakeAnEarlierOne() throws Exception {
        try (Pair pair = new Pair("sm")) {
            List<Long> order = new ArrayList<>();
            post(pair, order, () -> post(pair, order, () -> {}));
            post(pair, order, () -> {});
            for (long number = 1; number <= 3; number++) {
                pair.endpoint.sendTaggedNonBlocking(Pair.word(number), 0, null);
            }
            pair.near.progressRequest(pair.endpoint.flushNonBlocking(null));

            Pair.until(() -> order.size() == 3, pair.far);
            assertThat(order).containsExactly(1L, 2L, 3L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm,tcp", "tcp"})
    void aClientFlushesWhileTheListenersWorkerIsNeglected(String transports) throws Exception {
        UcpParams params = new UcpParams().setConfig("TLS", transports);
        try (UcpContext serving = new UcpContext(params);
                UcpContext calling = new UcpContext(params)) {
            UcpWorker server = serving.newWorker(new UcpWorkerParams());
            UcpWorker client = calling.newWorker(new UcpWorkerParams());
            UcpListener listener = server.newListener(new UcpListenerParams()
                    .setSockAddr(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .setConnectionHandler(
                            call -> server.newEndpoint(new UcpEndpointParams().setConnectionRequest(call))));
            UcpEndpoint endpoint = client.newEndpoint(new UcpEndpointParams().setSocketAddress(listener.getAddress()));
            Pair.until(endpoint.flushNonBlocking(null)::isCompleted, client, server);

            endpoint.sendTaggedNonBlocking(Pair.word(1), null);
            UcpRequest flush = endpoint.flushNonBlocking(null);

            Pair.until(flush::isCompleted, client);
            assertThat(flush.getStatus()).isZero();
        }
    }

    @Test
    void cancellingWakesAnArmedWorker() throws Exception {
        try (Pair pair = new Pair("sm")) {
            pair.finish(pair.endpoint.flushNonBlocking(null));
            UcpRequest receive = pair.near.recvTaggedNonBlocking(Pair.word(0), 9, -1, new UcxCallback() {
                @Override
                public void onError(int status, String message) {}
            });
            Pair.until(() -> arms(pair), pair.near, pair.far);
            pair.near.cancelRequest(receive);

            pair.near.progress();
            assertThat(receive.isCompleted()).isTrue();
            assertThatThrownBy(pair.near::arm).as("the wake-up is still owed").isInstanceOf(UcxException.class);
        }
    }

    private static boolean arms(Pair pair) {
        try {
            pair.near.arm();
            return true;
        } catch (UcxException busy) {
            return false;
        }
    }

    private static void post(Pair pair, List<Long> order, Runnable next) {
        ByteBuffer buffer = Pair.word(0);
        pair.far.recvTaggedNonBlocking(buffer, 0, -1, new UcxCallback() {
            @Override
            public void onSuccess(UcpRequest request) {
                order.add(buffer.getLong(0));
                next.run();
            }
        });
    }
}
