package dev.weft.bench.peer;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class PayloadTest {
    private static final int SIZE = 256;

    private final Payload payload = new Payload(SIZE);
    private final MemorySegment buffer = MemorySegment.ofArray(new byte[SIZE]);

    @Test
    void messagesInOrderPassWithTheirFlags() {
        for (boolean flagged : new boolean[] {false, true, true, false}) {
            payload.write(buffer, 0, flagged);
            assertThat(payload.check(buffer, 0)).isEqualTo(flagged);
        }
    }

    @Test
    void aLostMessageIsNoticed() {
        payload.write(buffer, 0, false);
        payload.write(buffer, 0, false);
        assertThatIllegalStateException().isThrownBy(() -> payload.check(buffer, 0));
    }

    @Test
    void aCacheLineOfTheMessageBeforeIsNoticed() {
        payload.write(buffer, 0, false);
        payload.check(buffer, 0);
        long stale = buffer.get(JAVA_LONG_UNALIGNED, 192);
        payload.write(buffer, 0, false);
        buffer.set(JAVA_LONG_UNALIGNED, 192, stale);
        assertThatIllegalStateException()
                .isThrownBy(() -> payload.check(buffer, 0))
                .withMessage("message 2 is wrong at byte 192");
    }
}
