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
    void theLocator() {
        Locator locator = new Locator(9, new Identity(0x0102, 0x0304), 0x0506);

        assertThat(HexFormat.of().formatHex(locator.toBytes())).isEqualTo("01" + FIELDS);
        assertThat(Locator.parse(HexFormat.of().parseHex("01" + FIELDS))).isEqualTo(locator);
    }

    @Test
    void aLocatorOfALaterVersionMapsNothing() {
        assertThat(Locator.parse(HexFormat.of().parseHex("02" + FIELDS))).isNull();
    }

    @Test
    void theHeader() {
        assertThat(List.of(RegionHeader.TOKEN, RegionHeader.STATE, RegionHeader.LENGTH))
                .containsExactly(0, 8, 65_536);
        assertThat(List.of(RegionHeader.REVOKED, RegionHeader.OPEN)).containsExactly(0L, 1L);
    }
}
