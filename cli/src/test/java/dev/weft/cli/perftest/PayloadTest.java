package dev.weft.cli.perftest;

import static dev.weft.cli.perftest.ParameterBlockTest.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PayloadTest {
    private final byte[] bytes = new byte[1024];
    private final Payload payload = new Payload(MemorySegment.ofArray(bytes), parse("-s 1024"), false);

    @Test
    void findsEachWrongByte() {
        payload.fill(7);
        payload.check(7, 1024);
        for (int position = 0; position < bytes.length; position++) {
            bytes[position] ^= 1;
            assertThatThrownBy(() -> payload.check(7, 1024))
                    .hasMessageStartingWith("byte " + position + " of message 7");
            bytes[position] ^= 1;
        }
    }

    @Test
    void findsAStaleShortOrShiftedMessage() {
        payload.fill(7);
        assertThatThrownBy(() -> payload.check(8, 1024)).hasMessageContaining("of message 8");
        assertThatThrownBy(() -> payload.check(7 + 256, 1024)).hasMessageContaining("of message 263");
        assertThatThrownBy(() -> payload.check(7, 1000)).hasMessageContaining("1000 bytes instead of 1024");
        System.arraycopy(bytes, 0, bytes, 256, 256);
        assertThatThrownBy(() -> payload.check(7, 1024)).hasMessageStartingWith("byte 256 ");
    }

    @Test
    void piecesHoldTheSameMessageAtTheirStride() {
        byte[] spread = new byte[2000];
        new Payload(MemorySegment.ofArray(spread), parse("-s 24,1000 -i 1000"), true).fill(3);
        payload.fill(3);

        assertThat(spread).startsWith(Arrays.copyOf(bytes, 24)).endsWith(Arrays.copyOfRange(bytes, 24, 1024));
        assertThat(Arrays.copyOfRange(spread, 24, 1000)).containsOnly(0);
    }
}
