package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.config;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Buffers that are freed in mid-transfer. They are large enough to be unmapped when freed, so a late access would
 * fault.
 */
@Tag("extended")
class BufferLifetimeTest {
    private static final int LENGTH = 64 << 20;
    private static final byte FILL_BYTE = 4;

    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    private Worker localWorker;
    private Worker remoteWorker;
    private Context context;
    private Endpoint endpoint;

    @ProcessFixture.OnEachTransportWithFlag
    void scenario4_anArenaClosedInMidTransferFailsItsRequest(String transport, boolean receiving) {
        connect(transport);
        Arena doomed = Arena.ofShared();
        MemorySegment source =
                (receiving ? Arena.ofAuto() : doomed).allocate(LENGTH).fill(FILL_BYTE);
        MemorySegment target = (receiving ? doomed : Arena.ofAuto()).allocate(LENGTH);
        Request receive = remoteWorker.receive(target, 4);
        Request send = endpoint.send(source, 4);
        drive(() -> target.get(ValueLayout.JAVA_BYTE, 0) == FILL_BYTE);

        doomed.close();
        drive(() -> send.isDone() && receive.isDone());

        assertThat((receiving ? receive : send).status()).isEqualTo(Status.INVALID_BUFFER);
        assertThat(receive.status().isOk()).isFalse();
    }

    @ProcessFixture.OnEachTransport
    void scenario4_aRegionClosedAndFreedDuringAGetFailsIt(String transport) {
        connect(transport);
        int length = size(LENGTH, 256 << 20);
        MemorySegment target = Arena.ofAuto().allocate(length);
        Request get;
        try (Arena arena = Arena.ofShared();
                Region region = context.register(arena.allocate(length).fill(FILL_BYTE), Access.READ)) {
            get = endpoint.remoteRegion(region.key()).get(target, 0);
            drive(() -> target.get(ValueLayout.JAVA_BYTE, 0) == FILL_BYTE);
        }

        drive(get::isDone);

        assertThat(get.status()).isEqualTo(Status.REGION_CLOSED);
    }

    @ProcessFixture.OnEachTransport
    void scenario4_directBuffersLiveAsLongAsTheirTransferAndNoLonger(String transport) {
        connect(transport);
        List<WeakReference<ByteBuffer>> buffers = new ArrayList<>();
        List<Status> outcomes = new ArrayList<>();
        remoteWorker.receive(direct(buffers), 4).onCompletion(done -> outcomes.add(done.status()));
        endpoint.send(direct(buffers).fill(FILL_BYTE), 4).onCompletion(done -> outcomes.add(done.status()));
        drive(() -> buffers.getFirst().get().get(0) == FILL_BYTE);

        System.gc();
        assertThat(buffers).noneMatch(buffer -> buffer.refersTo(null));
        drive(() -> outcomes.size() == 2);

        assertThat(outcomes).containsOnly(Status.OK);
        eventually(() -> {
            System.gc();
            assertThat(buffers).allMatch(buffer -> buffer.refersTo(null));
        });
    }

    private static MemorySegment direct(List<WeakReference<ByteBuffer>> buffers) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(LENGTH);
        buffers.add(new WeakReference<>(buffer));
        return MemorySegment.ofBuffer(buffer);
    }

    private void connect(String transport) {
        context = fixture.context(config(transport));
        remoteWorker = context.newWorker();
        localWorker = fixture.worker(transport);
        endpoint = localWorker.connect(remoteWorker.address());
    }

    /** One thread drives both workers, so that a transfer stands still between the steps of a test. */
    private void drive(BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            localWorker.progress();
            remoteWorker.progress();
        }
    }
}
