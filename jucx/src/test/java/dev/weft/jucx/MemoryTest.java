package dev.weft.jucx;

import static dev.weft.jucx.Outcomes.assertFails;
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
        try (Pair pair = new Pair(transports);
                UcpMemory memory = pair.farContext.memoryMap(
                        new UcpMemMapParams().allocate().setLength(1 << 20));
                UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer())) {
            ByteBuffer data = Pair.random(300_000);
            ByteBuffer back = ByteBuffer.allocateDirect(300_000);
            pair.endpoint.putNonBlockingImplicit(data, memory.getAddress() + 13, key);
            pair.near.progressRequest(pair.near.flushNonBlocking(null));
            assertThat(UcxUtils.getByteBufferView(memory.getAddress() + 13, 300_000))
                    .isEqualTo(data);

            pair.endpoint.getNonBlockingImplicit(memory.getAddress() + 13, key, back);
            pair.near.progressRequest(pair.endpoint.flushNonBlocking(null));
            assertThat(back).isEqualTo(data);
        }
    }

    @Test
    void aForbiddenAccessFailsAndTouchesNothing() throws Exception {
        try (Pair pair = new Pair("sm")) {
            ByteBuffer secret = Pair.word(5);
            ByteBuffer local = Pair.word(6);
            UcpMemory memory = pair.farContext.registerMemory(secret.asReadOnlyBuffer());
            long address = memory.getAddress();
            UcpRemoteKey key = pair.endpoint.unpackRemoteKey(memory.getRemoteKeyBuffer());
            assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> pair.endpoint.putNonBlocking(local, address, key, null));
            assertFails(STATUS.UCS_ERR_OUT_OF_RANGE, () -> pair.endpoint.getNonBlocking(address + 1, key, local, null));

            memory.deregister();
            assertThat(pair.finish(pair.endpoint.getNonBlocking(address, key, local, null)))
                    .isEqualTo(STATUS.UCS_ERR_INVALID_ADDR);
            pair.endpoint.getNonBlockingImplicit(address, key, local);
            assertFails(STATUS.UCS_ERR_INVALID_ADDR, () -> pair.finish(pair.endpoint.flushNonBlocking(null)));
            key.close();
            assertFails(STATUS.UCS_ERR_INVALID_PARAM, () -> pair.endpoint.getNonBlocking(address, key, local, null));
            assertThat(secret.getLong(0)).isEqualTo(5);
            assertThat(local.getLong(0)).isEqualTo(6);
        }
    }
}
