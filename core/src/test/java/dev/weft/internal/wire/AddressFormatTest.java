package dev.weft.internal.wire;

import static dev.weft.internal.wire.NativeVectors.LOOPBACK;
import static dev.weft.internal.wire.NativeVectors.TCP_ATTRIBUTES;
import static dev.weft.internal.wire.NativeVectors.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address.Entry;
import dev.weft.internal.wire.Address.LaneAddress;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class AddressFormatTest {
    private static final int TCP = 0x19CF;
    private static final String OUR_ATTRIBUTES = "17b75138 180d8f4e acc52737 00032300";
    private static final String WEFT_ENTRY_BYTES = "57454654 01 01 0807060504030201 00000100 05000000";
    private static final WeftEntry WEFT_ENTRY = new WeftEntry(0x0102030405060708L, 65536, true, 5);
    private static final Entry PAIRED = new Entry(
            new TransportAddress(TCP, hex("0002c0000201"), hex("a295")),
            List.of(new LaneAddress(1, hex("a2950300000000000000"))));

    @Test
    void readsNativeWorkerAddresses() {
        assertWorker(NativeVectors.WORKER_1_22, 0x9f811ab7ebf1ac24L, LOOPBACK, "a295");
        assertWorker(NativeVectors.WORKER_1_22_V2, 0xad1ba3367db2f5cfL, LOOPBACK, "90c3");
        assertWorker(NativeVectors.WORKER_1_13, 0x00d4c7f72e6b2315L, LOOPBACK + "00000000", "89ed");
        assertWorker(NativeVectors.WORKER_IPV4, 0x7a0fa75586a0c2a3L, "0002c0000201", "dc47");
    }

    @Test
    void skipsNamesDeviceAttributesEmptyDevicesAndTrailingBytes() {
        String named = "30 0100000000000000 03616263";
        String emptyDevice = "81 02 beef";
        String device = "00 e6 0207 0002c0000201" + TCP_ATTRIBUTES + "82 dc47";
        assertWorker(named + emptyDevice + device + "ffffff", 1, "0002c0000201", "dc47");
    }

    @Test
    void readsTheLongLengthsOfVersionTwo() {
        String device = "ab".repeat(40);
        String port = "cd".repeat(70);
        Address address = AddressFormat.parseWorker(
                hex("6102 0100000000000000 7f90 9f28" + device + "3412 0c015a0180008b00 bf46" + port));
        TransportAddress expected = new TransportAddress(0x1234, hex(device), hex(port), 0x90, 0);
        assertThat(address.entries())
                .usingRecursiveComparison()
                .isEqualTo(List.of(new Address.Entry(expected, List.of())));
    }

    @Test
    void keepsUnknownTransportsAndOneThatOnlySharesTheWeftChecksum() {
        String attributes = "00".repeat(16);
        Address address = AddressFormat.parseWorker(
                hex("20 0100000000000000 01 81 77 a7d3" + attributes + "01 11 6cc9" + attributes + "81 22"));
        assertThat(address.weft()).isNull();
        assertThat(address.entries())
                .usingRecursiveComparison()
                .isEqualTo(List.of(entry(0xD3A7, "77", "11"), entry(WeftEntry.CHECKSUM, "77", "22")));
    }

    @Test
    void writesTheseExactBytes() {
        Address address = new Address(0x0102030405060708L, 0, List.of(PAIRED), WEFT_ENTRY);
        String start = "20 0807060504030201 00 06 0002c0000201 cf19" + OUR_ATTRIBUTES;
        String paired = "c3 c2 a295 0a a2950300000000000000 81";
        String weftEntry = "01 80 6cc9" + OUR_ATTRIBUTES;

        assertThat(AddressFormat.packWorker(address))
                .isEqualTo(hex(start + "82 a295" + weftEntry + "96" + WEFT_ENTRY_BYTES));
        assertThat(AddressFormat.packWireup(address))
                .isEqualTo(hex(start + paired + weftEntry + "d7 96" + WEFT_ENTRY_BYTES));
        assertThat(AddressFormat.packConnectionMessage(address))
                .isEqualTo(hex("00 00 00 cf19" + OUR_ATTRIBUTES + paired + weftEntry + "97 96" + WEFT_ENTRY_BYTES));
        assertThat(AddressFormat.packWireup(Address.empty(1))).isEqualTo(hex("20 0100000000000000 ff"));
    }

    @Test
    void putsTcpEntriesFirstInTheirOrder() {
        Entry mailbox = entry(0x1234, "aa".repeat(30), "bb".repeat(61));
        Entry second = entry(TCP, "0002c0000202", "0001");
        byte[] packed = AddressFormat.packWireup(new Address(7, 0, List.of(mailbox, PAIRED, second), WEFT_ENTRY));
        assertThat(AddressFormat.parseWireup(packed))
                .usingRecursiveComparison()
                .isEqualTo(new Address(7, 0, List.of(PAIRED, second, mailbox), WEFT_ENTRY));
    }

    @Test
    void carriesAConnectionMessageWithAClientIdAndNoTcpEntry() {
        Address address = new Address(0, -5, List.of(entry(0x1234, "", "bbcc")), WEFT_ENTRY);
        assertThat(AddressFormat.parseConnectionMessage(AddressFormat.packConnectionMessage(address)))
                .usingRecursiveComparison()
                .isEqualTo(address);
    }

    @Test
    void detectsTheResourceByteOfAConnectionMessageForEveryPort() {
        for (int number = 0; number <= 0xFFFF; number++) {
            String port = HexFormat.of().toHexDigits((short) number);
            for (String resource : List.of("", "00")) {
                Address address = AddressFormat.parseConnectionMessage(hex(
                        "00 00 80" + TCP_ATTRIBUTES + resource + "c2" + port + "0a" + port + "0300000000000000 81"));
                assertThat(address.entries().getFirst().lanes().getFirst().bytes())
                        .isEqualTo(hex(port + "0300000000000000"));
            }
        }
    }

    @Test
    void refusesEveryTruncation() {
        for (String vector : List.of(NativeVectors.WORKER_1_22, NativeVectors.WORKER_1_22_V2)) {
            byte[] whole = hex(vector);
            for (int length = 0; length < whole.length; length++) {
                byte[] part = Arrays.copyOf(whole, length);
                assertThatThrownBy(() -> AddressFormat.parseWorker(part))
                        .isInstanceOf(MalformedException.class)
                        .hasMessageStartingWith("a worker address ends after " + length + " bytes, but its ");
            }
        }
    }

    @Test
    void namesOtherFaults() {
        String start = "20 0100000000000000 00 80";
        assertMalformed("25", "format version 6");
        assertMalformed(start + TCP_ATTRIBUTES + "81 01", "TCP port of 1 bytes");
        assertMalformed(start + (TCP_ATTRIBUTES + "02 0001").repeat(300), "more than 256 transports");
        assertMalformed(start + TCP_ATTRIBUTES + "c2 0001" + "0000".repeat(70), "more than 64 lanes");
    }

    @Test
    void refusesToWriteWhatDoesNotFit() {
        for (List<Entry> entries : List.of(
                List.of(entry(1, "00".repeat(32), "")),
                List.of(entry(1, "", "00".repeat(63))),
                Collections.nCopies(129, PAIRED))) {
            assertThatThrownBy(() -> AddressFormat.packWorker(new Address(1, 0, entries, null)))
                    .hasMessageContaining("holds at most");
        }
    }

    private static void assertWorker(String vector, long uuid, String device, String port) {
        assertThat(AddressFormat.parseWorker(hex(vector)))
                .usingRecursiveComparison()
                .isEqualTo(new Address(uuid, 0, List.of(entry(TCP, device, port)), null));
    }

    private static void assertMalformed(String vector, String fault) {
        assertThatThrownBy(() -> AddressFormat.parseWorker(hex(vector)))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(fault);
    }

    private static Entry entry(int checksum, String device, String port) {
        return new Entry(new TransportAddress(checksum, hex(device), hex(port)), List.of());
    }
}
