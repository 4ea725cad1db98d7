package dev.weft.internal.wire;

import static dev.weft.internal.wire.NativeVectors.hex;
import static dev.weft.internal.wire.WireupMessage.MODE_FAILOVER;
import static dev.weft.internal.wire.WireupMessage.MODE_NONE;
import static dev.weft.internal.wire.WireupMessage.MODE_PEER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address.Entry;
import dev.weft.internal.wire.Address.LaneAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ConnectionMessagesTest {
    private static final long NATIVE_ID = 0x7f45ce04c000L;
    private static final long NATIVE_UUID = 0x9f811ab7ebf1ac24L;

    @Test
    void readsTheConnectionMessagesOfBothReleases() {
        assertThat(ControlMessage.parse(hex(NativeVectors.CONNECTION_MESSAGE_1_22)))
                .usingRecursiveComparison()
                .isEqualTo(new ControlMessage(NATIVE_ID, 2, MODE_NONE, paired(0, "", "a295", "0300")));
        assertThat(ControlMessage.parse(hex(NativeVectors.CONNECTION_MESSAGE_1_13)))
                .usingRecursiveComparison()
                .isEqualTo(new ControlMessage(0x7fd1eed55000L, 1, MODE_NONE, paired(0, "", "89ed", "0300")));
    }

    @Test
    void writesAndReadsEachHeaderVersion() {
        Address none = Address.empty(0);
        Map.of(
                        "000200", new ControlMessage(0x1001, 1, MODE_NONE, none),
                        "010200", new ControlMessage(0x1001, 1, MODE_PEER, none),
                        "20", new ControlMessage(0x1001, 2, MODE_NONE, none),
                        "21", new ControlMessage(0x1001, 2, MODE_PEER, none),
                        "23", new ControlMessage(0x1001, 2, MODE_FAILOVER, none))
                .forEach((header, message) -> {
                    assertThat(message.toBytes()).isEqualTo(hex("0110000000000000" + header + "00 ff"));
                    assertThat(ControlMessage.parse(message.toBytes())).isEqualTo(message);
                });
    }

    @Test
    void readsANativeRequest() {
        Address address = paired(NATIVE_UUID, NativeVectors.LOOPBACK, "a295", "0310");
        assertThat(WireupMessage.parse(hex(NativeVectors.WIREUP_REQUEST)))
                .usingRecursiveComparison()
                .isEqualTo(new WireupMessage(WireupMessage.REQUEST, MODE_NONE, 0xFFFF, NATIVE_ID, 0x1001, address));
    }

    @Test
    void writesAnAcknowledgementAsNativeDoes() {
        WireupMessage message =
                new WireupMessage(WireupMessage.ACK, MODE_NONE, 0xFFFF, NATIVE_ID, 0x1001, Address.empty(NATIVE_UUID));
        assertThat(message.toBytes()).isEqualTo(hex(NativeVectors.WIREUP_ACK));
        assertThat(WireupMessage.parse(message.toBytes())).isEqualTo(message);
    }

    @Test
    void refusesEveryTruncation() {
        assertTruncationsFail(NativeVectors.CONNECTION_MESSAGE_1_22, ControlMessage::parse);
        assertTruncationsFail(NativeVectors.CONNECTION_MESSAGE_1_13, ControlMessage::parse);
        assertTruncationsFail(NativeVectors.WIREUP_REQUEST, WireupMessage::parse);
    }

    @Test
    void namesUnknownValues() {
        String ids = "00".repeat(18);
        assertThatThrownBy(() -> WireupMessage.parse(hex("0700" + ids))).hasMessageContaining("unknown type 7");
        assertThatThrownBy(() -> WireupMessage.parse(hex("0103" + ids))).hasMessageContaining("error mode 3");
        String id = "0110000000000000";
        assertThatThrownBy(() -> ControlMessage.parse(hex(id + "40 00ff"))).hasMessageContaining("header version 3");
        assertThatThrownBy(() -> ControlMessage.parse(hex(id + "090200 00ff"))).hasMessageContaining("error mode 9");
        assertThatThrownBy(() -> ControlMessage.parse(hex(id + "000100 00ff"))).hasMessageContaining("address kind 1");
    }

    private static void assertTruncationsFail(String vector, Consumer<byte[]> parser) {
        byte[] whole = hex(vector);
        for (int length = 0; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> parser.accept(part), "%d bytes", length).isInstanceOf(MalformedException.class);
        }
    }

    private static Address paired(long uuid, String device, String port, String key) {
        LaneAddress lane = new LaneAddress(1, hex(port + key + "000000000000"));
        Entry entry = new Entry(new TransportAddress(0x19CF, hex(device), hex(port)), List.of(lane));
        return new Address(uuid, 0, List.of(entry), null);
    }
}
