package dev.weft.internal.transport.outofband;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Pins version 1 of a lifeline's messages. Every later release must read them as they are. */
class OutOfBandFormatTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String DEVICE = "3412" + "03" + "02aabb" + "01cc";
    private static final String DOORPLATE = "581b" + "047f000001" + DEVICE;
    private static final String GREETING = "0700000000000000" + DEVICE + "02ddee";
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
    void theDoorplate() {
        TransportAddress device = new TransportAddress(0x1234, HEX.parseHex("aabb"), HEX.parseHex("cc"), 3, 0);

        assertThat(HEX.formatHex(new OutOfBandAddress(SOCKET, device).toBytes()))
                .isEqualTo("01" + DOORPLATE);
        for (String hex : new String[] {"01" + DOORPLATE, "02" + DOORPLATE + "ffff"}) {
            OutOfBandAddress plate = OutOfBandAddress.parse(HEX.parseHex(hex));
            assertThat(plate.socket()).isEqualTo(SOCKET);
            assertIsTheDevice(plate.device());
        }
    }

    /** What is written needs no pin of its own: the lane tests show that this reader takes it. */
    @Test
    void theGreeting() {
        for (String hex : new String[] {"01" + GREETING, "02" + GREETING + "ffff"}) {
            Hello greeting = Hello.parse(HEX.parseHex(hex), 7);
            assertIsTheDevice(greeting.device());
            assertThat(HEX.formatHex(greeting.endpoint())).isEqualTo("ddee");
        }
    }
}
