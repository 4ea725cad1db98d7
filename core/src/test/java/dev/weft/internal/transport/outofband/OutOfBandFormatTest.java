package dev.weft.internal.transport.outofband;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Pins version 1 of the out-of-band formats. Every later release must read them as they are. */
class OutOfBandFormatTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String DEVICE = "3412" + "03" + "02aabb" + "01cc";
    private static final String ADDRESS = "581b" + "047f000001" + DEVICE;
    private static final String HELLO = "0700000000000000" + DEVICE + "02ddee";
    private static final InetSocketAddress SOCKET = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 7000);

    private static void assertIsTheDevice(TransportAddress device) {
        assertThat(device)
                .extracting(
                        TransportAddress::checksum,
                        TransportAddress::domain,
                        TransportAddress::device,
                        TransportAddress::port)
                .containsExactly(0x1234, 3, HEX.parseHex("aabb"), HEX.parseHex("cc"));
    }

    @Test
    void theAddress() {
        TransportAddress device = new TransportAddress(0x1234, HEX.parseHex("aabb"), HEX.parseHex("cc"), 3, 0);

        assertThat(HEX.formatHex(new OutOfBandAddress(SOCKET, device).toBytes()))
                .isEqualTo("01" + ADDRESS);
        for (String hex : new String[] {"01" + ADDRESS, "02" + ADDRESS + "ffff"}) {
            OutOfBandAddress address = OutOfBandAddress.parse(HEX.parseHex(hex));
            assertThat(address.socket()).isEqualTo(SOCKET);
            assertIsTheDevice(address.device());
        }
    }

    /** Only the reader is checked here. The lane tests show that it accepts what the writer makes. */
    @Test
    void theHello() {
        for (String hex : new String[] {"01" + HELLO, "01" + HELLO + "01aa", "02" + HELLO + "01aa" + "ffff"}) {
            Hello hello = Hello.parse(HEX.parseHex(hex), 7);
            assertThat(HEX.formatHex(hello.chosenDevice())).isEqualTo(hex.endsWith(HELLO) ? "" : "aa");
            assertIsTheDevice(hello.device());
            assertThat(HEX.formatHex(hello.endpoint())).isEqualTo("ddee");
        }
    }
}
