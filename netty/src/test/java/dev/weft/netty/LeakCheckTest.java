package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;

class LeakCheckTest {
    @Test
    void aBufferThatIsNeverReleasedFailsTheCheck() {
        ByteBufAllocator.DEFAULT.directBuffer().writeByte(1);
        assertThatThrownBy(() -> new LeakCheck().afterAll(null)).hasMessageContaining("ByteBuf");
    }
}
