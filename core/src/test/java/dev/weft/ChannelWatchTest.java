package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.internal.foreign.NativeAccess;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker that also serves the JDK's channels. */
class ChannelWatchTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Context context =
            Context.open(Config.defaults().with("UCX_NET_DEVICES", "lo").with("WEFT_SPIN_TIME", "0"));
    private final Worker worker = context.newWorker();
    private final DatagramChannel channel = DatagramChannel.open().bind(ANY_PORT);
    private final List<Integer> reports = new ArrayList<>();
    private final ChannelWatch watch = worker.watch(channel.configureBlocking(false), reports::add);

    ChannelWatchTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        context.close();
        channel.close();
    }

    private void sendDatagram() throws IOException {
        try (DatagramChannel sender = DatagramChannel.open()) {
            sender.send(ByteBuffer.allocate(1), channel.getLocalAddress());
        }
    }

    /** Starts a thread that waits in the worker, and returns once it sleeps. */
    private CompletableFuture<Boolean> sleepUntil(boolean virtual, BooleanSupplier condition) {
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        Thread thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform())
                .start(() -> outcome.complete(worker.await(condition, PATIENCE)));
        while (!outcome.isDone() && !List.of(thread.getStackTrace()).toString().contains("ChannelSelector.sleep")) {
            LockSupport.parkNanos(1_000_000);
        }
        return outcome;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChannelATaskAndAPeerEachEndASleep(boolean virtual) throws IOException {
        watch.setInterest(SelectionKey.OP_READ);
        CompletableFuture<Boolean> woken = sleepUntil(virtual, () -> !reports.isEmpty());
        sendDatagram();
        assertThat(woken.join()).isTrue();
        assertThat(reports).containsOnly(SelectionKey.OP_READ);
        assertThat(channel.receive(ByteBuffer.allocate(1))).isNotNull();

        boolean[] ran = {false};
        woken = sleepUntil(virtual, () -> ran[0]);
        worker.execute(() -> ran[0] = true);
        assertThat(woken.join()).isTrue();

        Listener listener = worker.listen(ANY_PORT, worker::accept);
        Request received = worker.receive(MemorySegment.ofArray(new byte[8]), 1);
        woken = sleepUntil(virtual, received::isDone);
        Endpoint client = context.newWorker().connect(listener.address());
        client.send(MemorySegment.ofArray(new byte[8]), 1).await(PATIENCE);
        assertThat(woken.join()).isTrue();
    }

    @Test
    void onlyTheInterestIsReportedAndAClosedWatchCanBeReplaced() throws IOException {
        sendDatagram();
        watch.setInterest(SelectionKey.OP_WRITE);
        assertThat(worker.await(() -> !reports.isEmpty(), PATIENCE)).isTrue();
        assertThatThrownBy(() -> worker.watch(channel, _ -> {})).isInstanceOf(IllegalStateException.class);
        watch.close();

        List<Integer> later = new ArrayList<>();
        worker.watch(channel, later::add).setInterest(SelectionKey.OP_READ);
        assertThat(worker.await(() -> later.size() >= 3, PATIENCE)).isTrue();
        assertThat(reports).containsExactly(SelectionKey.OP_WRITE);
        assertThat(later).containsOnly(SelectionKey.OP_READ);
    }

    @Test
    void armingIsRefusedOnlyWhileTheDescriptorWouldMissEvents() {
        assumeTrue(NativeAccess.AVAILABLE);
        assertThatThrownBy(worker::arm).isInstanceOf(IllegalStateException.class);
        watch.close();
        worker.progress();
        assertThat(worker.arm()).isTrue();
    }
}
