package dev.weft.jucx;

import static dev.weft.jucx.Outcomes.assertFails;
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

/** However a program goes to sleep on the far worker's descriptor, work wakes it. */
@ParameterizedClass
@ValueSource(strings = {"sm", "tcp"})
class DescriptorTest {
    @SuppressWarnings("restricted")
    private static final MethodHandle POLL = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("poll"),
                    FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));

    private final Pair pair;
    private final int descriptor;

    DescriptorTest(String transports) throws Exception {
        pair = new Pair(transports);
        pair.finish(pair.endpoint.flushNonBlocking(null));
        descriptor = pair.far.getEventFD();
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void afterArming() throws Exception {
        armQuietly();
        assertWokenByAMessage();
    }

    @Test
    void afterAnIdleProgressWithoutArming() throws Exception {
        drain();
        assertWokenByAMessage();
    }

    @Test
    void afterArmingAndThenAnIdleProgress() throws Exception {
        armQuietly();
        drain();
        assertWokenByAMessage();
    }

    @Test
    void withNeitherProgressNorArming() throws Exception {
        assertWokenByAMessage();
    }

    @Test
    void aReceivePostedAfterArmingGetsALongMessageThatWasWaiting() throws Exception {
        ByteBuffer message = Pair.random(4 << 20);
        pair.endpoint.sendTaggedNonBlocking(message, 3, null);
        Pair.until(() -> pair.far.tagProbeNonBlocking(3, -1, false) != null, pair.near, pair.far);
        armQuietly();
        ByteBuffer received = ByteBuffer.allocateDirect(message.capacity());
        sleepUntilDone(pair.far.recvTaggedNonBlocking(received, 3, -1, null));
        assertThat(received).isEqualTo(message);
    }

    @Test
    void aSignalOutlastsIdleProgress() throws Exception {
        pair.far.signal();
        drain();
        Pair.until(this::isReadable);
        drain();
        assertFails(STATUS.UCS_ERR_BUSY, pair.far::arm);
    }

    @Test
    void aWorkerThatIsNeglectedAfterAnIdleProgressStillServesGets() throws Exception {
        drain();
        ByteBuffer source = Pair.word(7);
        ByteBuffer target = Pair.word(0);
        try (UcpMemory memory = pair.farContext.registerMemory(source);
                UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer())) {
            UcpRequest get = pair.endpoint.getNonBlocking(UcxUtils.getAddress(source), key, target, null);
            Pair.until(get::isCompleted, pair.near);
        }
        assertThat(target).isEqualTo(source);
    }

    private void assertWokenByAMessage() throws Exception {
        ByteBuffer received = Pair.word(0);
        UcpRequest receive = pair.far.recvTaggedNonBlocking(received, 3, -1, null);
        pair.endpoint.sendTaggedNonBlocking(Pair.word(3), 3, null);
        sleepUntilDone(receive);
        assertThat(received.getLong(0)).isEqualTo(3);
    }

    private void sleepUntilDone(UcpRequest request) throws Exception {
        while (!request.isCompleted()) {
            Pair.until(this::isReadable, pair.near);
            drain();
        }
    }

    private void drain() throws Exception {
        while (pair.far.progress() > 0) {
            pair.near.progress();
        }
    }

    private void armQuietly() throws Exception {
        Pair.until(() -> arm() && !isReadable(), pair.near, pair.far);
    }

    private boolean arm() {
        try {
            pair.far.arm();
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
