package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.WorkerAddress;
import dev.weft.collectives.Call.Kind;
import dev.weft.collectives.GroupException.Reason;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Pins what ranks tell each other. Every later release must read it as it is. */
class FormatTest {
    @Test
    void aCard() {
        Card card = new Card(1, 2, 3, WorkerAddress.of(new byte[] {9}));
        String hex = "00000001" + "00000001" + "00000002" + "0000000000000003" + "0000000109";
        assertThat(HexFormat.of().formatHex(card.toBytes())).isEqualTo(hex);
        assertThat(Card.parse(HexFormat.of().parseHex(hex + "ff"))).isEqualTo(card);
    }

    @Test
    void theNumbersOfKinds() {
        assertThat(Arrays.toString(Notices.Kind.values()))
                .startsWith("[GOSSIP, REVOCATION, INQUIRY, ANSWER, INVITATION, VOTE, DECISION");
        assertThat(Arrays.toString(Reason.values())).startsWith("[RANK_FAILED, MISMATCH, CLOSED, REVOKED, JOIN_FAILED");
        assertThat(Arrays.toString(Kind.values()))
                .startsWith(
                        "[BARRIER, BROADCAST, REDUCE, ALLREDUCE, REDUCE_SCATTER, GATHER, SCATTER, ALLGATHER, ALL_TO_ALL");
        assertThat(Arrays.toString(DataType.values()))
                .startsWith("[BYTE, SHORT, CHAR, INT, LONG, FLOAT16, BFLOAT16, FLOAT, DOUBLE");
    }

    @Test
    void tags() {
        assertThat(Tags.ofTransfer(1, 2, 3)).isEqualTo(0x80_0100_0003L);
        assertThat(Tags.ofCollective(1, -1)).isEqualTo(0x8000_00FF_FFFF_FFFFL);
    }
}
