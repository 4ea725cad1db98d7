package dev.weft.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.ActiveMessage;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessagesTest {
    private static final Block BLOCK = new Block(1, 1L << 40, 3, 4);

    @ParameterizedTest
    @ValueSource(strings = {"rdd_1_2", "broadcast_3", "shuffle_1_2_0.data", "shuffle_1_2_0.index", "taskresult_4"})
    void onlyShuffleBlocksCanBeNamed(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> Block.parse(name)).withMessageContaining(name);
    }

    @Test
    void theLongestRequestFitsAHeaderAndSurvivesTheWire() {
        var request = new WindowRequest(-5, 6, 1L << 33, Collections.nCopies(WindowRequest.MAX_BLOCKS, BLOCK));

        assertThat(request.encode().byteSize()).isLessThanOrEqualTo(ActiveMessage.MAX_HEADER_LENGTH);
        assertThat(WindowRequest.decode(request.encode())).isEqualTo(request);
    }

    @ParameterizedTest
    @CsvSource({"0, version", "20, skips -", "28, shuffle -", "32, map -", "40, partitions -", "44, until -"})
    void aNegativeFieldOfARequestIsRefused(int offset, String expectedMessage) {
        MemorySegment header = new WindowRequest(1, 2, 3, List.of(BLOCK)).encode();
        header.set(ValueLayout.JAVA_BYTE, offset, (byte) -1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> WindowRequest.decode(header))
                .withMessageContaining(expectedMessage);
    }

    @Test
    void everyTruncatedRequestIsRefused() {
        MemorySegment header = new WindowRequest(1, 2, 3, List.of(BLOCK)).encode();
        for (int length = 0; length < header.byteSize(); length++) {
            MemorySegment start = header.asSlice(0, length);
            assertThatIllegalArgumentException().isThrownBy(() -> WindowRequest.decode(start));
        }
    }

    @Test
    void noBlockFollowsAFullWindow() {
        var request = new WindowRequest(1, 2, 0, List.of(BLOCK, BLOCK));
        var reply = new WindowReply(2, List.of(WindowReply.MAX_BYTES + 1L, 0L));

        assertThatIllegalArgumentException().isThrownBy(() -> reply.bytesPerBlock(request, WindowReply.MAX_BYTES));
    }

    @Test
    void anErrorReplyIsShortAndHasNoControlCharacters() {
        ErrorReply reply = ErrorReply.decode(new ErrorReply(4, "a\nb" + "c".repeat(10_000)).encode());

        assertThat(reply.requestId()).isEqualTo(4);
        assertThat(reply.reason()).startsWith("a?bc").hasSize(1024);
    }
}
