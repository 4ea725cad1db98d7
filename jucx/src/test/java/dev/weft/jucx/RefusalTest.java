package dev.weft.jucx;

import static dev.weft.jucx.Outcomes.assertFails;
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

class RefusalTest {
    private final Pair pair = new Pair("sm");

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
                () -> pair.far.recvTaggedNonBlocking(8, 8, 0, 0, null, new UcpRequestParams().setMemoryType(cuda)));
        assertFails(
                unsupported,
                () -> pair.farContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(8).setMemoryType(cuda)));
        assertFails(
                unsupported,
                () -> pair.farContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(8).fixed()));
        assertFails(
                unsupported, () -> pair.farContext.registerMemory(Pair.word(0)).getExportedMkeyBuffer());
        assertFails(unsupported, () -> pair.farContext.importMemory(Pair.word(0)));
        assertFails(unsupported, () -> pair.farContext.newWorker(new UcpWorkerParams().setEventFD(5)));
    }

    @Test
    void aCallersMistakeIsAnInvalidParameter() {
        int invalid = STATUS.UCS_ERR_INVALID_PARAM;
        assertFails(invalid, () -> pair.endpoint.sendTaggedNonBlocking(0, 8, 0, null));
        assertFails(invalid, () -> pair.endpoint.sendStreamNonBlocking(8, -1, null));
        assertFails(invalid, () -> pair.far.recvTaggedNonBlocking(Pair.word(0).asReadOnlyBuffer(), null));
        assertFails(invalid, () -> pair.near.newEndpoint(new UcpEndpointParams()));
        assertFails(invalid, () -> pair.near.newEndpoint(new UcpEndpointParams().setUcpAddress(Pair.word(-1))));
        assertFails(invalid, () -> pair.endpoint.unpackRemoteKey(Pair.word(0)));
        assertFails(invalid, () -> pair.farContext.memoryMap(new UcpMemMapParams().setLength(8)));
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
