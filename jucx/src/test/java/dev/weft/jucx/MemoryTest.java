package dev.weft.jucx;

import static dev.weft.jucx.RecordingCallback.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpMemMapParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpRemoteKey;
import org.openucx.jucx.ucs.UcsConstants.STATUS;

class MemoryTest {
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void putAndGetByRealAddressNeedNoProgressByTheOwner(String transports) throws Exception {
        try (WorkerPair pair = new WorkerPair(transports);
                UcpMemory memory = pair.remoteContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(1 << 20));
                UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer())) {
            ByteBuffer data = WorkerPair.random(300_000);
            ByteBuffer back = ByteBuffer.allocateDirect(300_000);
            pair.endpoint.putNonBlockingImplicit(data, memory.getAddress() + 13, key);
            pair.local.progressRequest(pair.local.flushNonBlocking(null));
            assertThat(UcxUtils.getByteBufferView(memory.getAddress() + 13, 300_000))
                    .isEqualTo(data);

            pair.endpoint.getNonBlockingImplicit(memory.getAddress() + 13, key, back);
            pair.local.progressRequest(pair.endpoint.flushNonBlocking(null));
            assertThat(back).isEqualTo(data);
        }
    }

    @Test
    void aForbiddenAccessFailsAndTouchesNothing() throws Exception {
        try (WorkerPair pair = new WorkerPair("sm")) {
            ByteBuffer secret = WorkerPair.longBuffer(5);
            ByteBuffer buffer = WorkerPair.longBuffer(6);
            UcpMemory memory = pair.remoteContext.registerMemory(secret.asReadOnlyBuffer());
            long address = memory.getAddress();
            UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer());
            assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> pair.endpoint.putNonBlocking(buffer, address, key, null));
            assertFails(
                    STATUS.UCS_ERR_OUT_OF_RANGE, () -> pair.endpoint.getNonBlocking(address + 1, key, buffer, null));

            memory.deregister();
            assertThat(pair.finish(pair.endpoint.getNonBlocking(address, key, buffer, null)))
                    .isEqualTo(STATUS.UCS_ERR_INVALID_ADDR);
            pair.endpoint.getNonBlockingImplicit(address, key, buffer);
            assertFails(STATUS.UCS_ERR_INVALID_ADDR, () -> pair.finish(pair.endpoint.flushNonBlocking(null)));
            key.close();
            assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> pair.endpoint.getNonBlocking(address, key, buffer, null));
            assertThat(secret.getLong(0)).isEqualTo(5);
            assertThat(buffer.getLong(0)).isEqualTo(6);
        }
    }
}
