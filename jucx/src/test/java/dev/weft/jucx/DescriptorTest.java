package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpRemoteKey;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

/** Work wakes a program that sleeps on a worker's descriptor, whatever it called before going to sleep. */
@ParameterizedClass
@ValueSource(strings = {"sm", "tcp"})
class DescriptorTest {
    @SuppressWarnings("restricted")
    private static final MethodHandle POLL = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("poll"),
                    FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));

    private final WorkerPair pair;
    private final int descriptor;

    DescriptorTest(String transports) throws Exception {
        pair = new WorkerPair(transports);
        pair.finish(pair.endpoint.flushNonBlocking(null));
        descriptor = pair.remote.getEventFD();
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void afterArming() throws Exception {
        armWhenIdle();
        assertWokenByAMessage();
    }

    @Test
    void afterAnIdleProgressWithoutArming() throws Exception {
        drain();
        assertWokenByAMessage();
    }

    @Test
    void afterArmingAndThenAnIdleProgress() throws Exception {
        armWhenIdle();
        drain();
        assertWokenByAMessage();
    }

    @Test
    void withNeitherProgressNorArming() throws Exception {
        assertWokenByAMessage();
    }

    @Test
    void aReceivePostedAfterArmingGetsALongMessageThatWasWaiting() throws Exception {
        ByteBuffer message = WorkerPair.random(4 << 20);
        pair.endpoint.sendTaggedNonBlocking(message, 3, null);
        WorkerPair.progressUntil(() -> pair.remote.tagProbeNonBlocking(3, -1, false) != null, pair.local, pair.remote);
        armWhenIdle();
        ByteBuffer received = ByteBuffer.allocateDirect(message.capacity());
        sleepUntilDone(pair.remote.recvTaggedNonBlocking(received, 3, -1, null));
        assertThat(received).isEqualTo(message);
    }

    @Test
    void aSignalOutlastsIdleProgress() throws Exception {
        pair.remote.signal();
        drain();
        WorkerPair.progressUntil(this::isReadable);
        drain();
        assertFails(STATUS.UCS_ERR_BUSY, pair.remote::arm);
    }

    @Test
    void aWorkerThatNobodyDrivesAfterAnIdleProgressStillServesGets() throws Exception {
        drain();
        ByteBuffer source = WorkerPair.longBuffer(7);
        ByteBuffer target = WorkerPair.longBuffer(0);
        try (UcpMemory memory = pair.remoteContext.registerMemory(source);
                UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer())) {
            UcpRequest get = pair.endpoint.getNonBlocking(UcxUtils.getAddress(source), key, target, null);
            WorkerPair.progressUntil(get::isCompleted, pair.local);
        }
        assertThat(target).isEqualTo(source);
    }

    private void assertWokenByAMessage() throws Exception {
        ByteBuffer received = WorkerPair.longBuffer(0);
        UcpRequest receive = pair.remote.recvTaggedNonBlocking(received, 3, -1, null);
        pair.endpoint.sendTaggedNonBlocking(WorkerPair.longBuffer(3), 3, null);
        sleepUntilDone(receive);
        assertThat(received.getLong(0)).isEqualTo(3);
    }

    private void sleepUntilDone(UcpRequest request) throws Exception {
        while (!request.isCompleted()) {
            WorkerPair.progressUntil(this::isReadable, pair.local);
            drain();
        }
    }

    private void drain() throws Exception {
        while (pair.remote.progress() > 0) {
            pair.local.progress();
        }
    }

    private void armWhenIdle() throws Exception {
        WorkerPair.progressUntil(() -> arm() && !isReadable(), pair.local, pair.remote);
    }

    private boolean arm() {
        try {
            pair.remote.arm();
            return true;
        } catch (UcxException busy) {
            assertThat(busy.getStatus()).isEqualTo(STATUS.UCS_ERR_BUSY);
            return false;
        }
    }

    private boolean isReadable() {
        try (Arena arena = Arena.ofConfined()) {
            return (int) POLL.invokeExact(arena.allocateFrom(JAVA_INT, descriptor, 1), 1L, 0) == 1;
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }
}
