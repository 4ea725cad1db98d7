package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpMemMapParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequestParams;
import org.openucx.jucx.ucp.UcpWorkerParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

class InvalidUseTest {
    private final WorkerPair pair = new WorkerPair("sm");

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void whatWeftLacksIsUnsupported() {
        int unsupported = STATUS.UCS_ERR_UNSUPPORTED;
        int cuda = MEMORY_TYPE.UCS_MEMORY_TYPE_CUDA;
        assertFails(unsupported, () -> pair.endpoint.sendTaggedNonBlocking(8, 8, 0, null, cuda));
        assertFails(
                unsupported,
                () -> pair.remote.recvTaggedNonBlocking(8, 8, 0, 0, null, new UcpRequestParams().setMemoryType(cuda)));
        assertFails(
                unsupported,
                () -> pair.remoteContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(8).setMemoryType(cuda)));
        assertFails(
                unsupported,
                () -> pair.remoteContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(8).fixed()));
        assertFails(
                unsupported,
                () -> pair.remoteContext
                        .registerMemory(WorkerPair.longBuffer(0))
                        .getExportedMkeyBuffer());
        assertFails(unsupported, () -> pair.remoteContext.importMemory(WorkerPair.longBuffer(0)));
        assertFails(unsupported, () -> pair.remoteContext.newWorker(new UcpWorkerParams().setEventFD(5)));
    }

    @Test
    void aCallersMistakeIsAnInvalidParameter() {
        int invalid = STATUS.UCS_ERR_INVALID_PARAM;
        assertFails(invalid, () -> pair.endpoint.sendTaggedNonBlocking(0, 8, 0, null));
        assertFails(invalid, () -> pair.endpoint.sendStreamNonBlocking(8, -1, null));
        assertFails(
                invalid,
                () -> pair.remote.recvTaggedNonBlocking(WorkerPair.longBuffer(0).asReadOnlyBuffer(), null));
        assertFails(invalid, () -> pair.local.newEndpoint(new UcpEndpointParams()));
        assertFails(
                invalid,
                () -> pair.local.newEndpoint(new UcpEndpointParams().setUcpAddress(WorkerPair.longBuffer(-1))));
        assertFails(invalid, () -> pair.endpoint.unpackRemoteKey(WorkerPair.longBuffer(0)));
        assertFails(invalid, () -> pair.remoteContext.memoryMap(new UcpMemMapParams().setLength(8)));
        assertThatThrownBy(() -> pair.endpoint.sendTaggedNonBlocking(ByteBuffer.allocate(8), null))
                .hasMessageContaining("direct");
    }

    @Test
    void aWrongSettingFailsWithItsCauseAndAnUnknownOneDoesNot() {
        assertThatThrownBy(() -> new UcpContext(new UcpParams().setConfig("RNDV_THRESH", "8kk")))
                .hasMessage("Invalid parameter")
                .cause()
                .hasMessageContaining("8kk");
        assertThatThrownBy(() -> new UcpContext(new UcpParams().setConfig("TLS", "tpc")))
                .hasMessage("No such device")
                .cause()
                .hasMessageContaining("tcp");
        try (UcpContext context = new UcpContext(new UcpParams().setConfig("NO_SUCH_KEY", "1"))) {
            assertThat(context.getNativeId()).isPositive();
        }
    }
}
