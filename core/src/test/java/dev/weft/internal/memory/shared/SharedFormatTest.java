package dev.weft.internal.memory.shared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.os.MemoryFiles.Identity;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins version 1 of what a peer needs to map a region. Every later release must read it as it is. */
class SharedFormatTest {
    private static final String FIELDS = "09000000" + "0201000000000000" + "0403000000000000" + "0605000000000000";

    @Test
    void theTicket() {
        Ticket ticket = new Ticket(9, new Identity(0x0102, 0x0304), 0x0506);

        assertThat(HexFormat.of().formatHex(ticket.toBytes())).isEqualTo("01" + FIELDS);
        assertThat(Ticket.parse(HexFormat.of().parseHex("01" + FIELDS))).isEqualTo(ticket);
    }

    @Test
    void aLaterTicketMapsNothing() {
        assertThat(Ticket.parse(HexFormat.of().parseHex("02" + FIELDS))).isNull();
    }

    @Test
    void theHeader() {
        assertThat(List.of(Header.TOKEN, Header.STATE, Header.LENGTH)).containsExactly(0, 8, 65_536);
        assertThat(List.of(Header.REVOKED, Header.OPEN)).containsExactly(0L, 1L);
    }
}
