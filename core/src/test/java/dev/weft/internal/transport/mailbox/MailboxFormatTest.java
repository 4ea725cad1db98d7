package dev.weft.internal.transport.mailbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.TransportDriver;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins the socket names and reject reasons of version 1. {@link MailboxTest} pins the handshake. */
class MailboxFormatTest {
    @Test
    void theNames() {
        assertThat(Handshake.socketName(0xFEDC_BA98_7654_3210L)).isEqualTo("weft-mailbox-fedcba9876543210");
        assertThat(Handshake.socketName(0xA)).isEqualTo("weft-mailbox-a");
        assertThat(Handshake.CHECKSUM).isEqualTo(0xBAF9);
    }

    @Test
    void theRejectReasons() {
        assertThat(List.of(RejectReason.values()))
                .map(reason -> reason.code + " " + reason)
                .contains("1 USER", "2 HANDSHAKE", "3 MEMORY", "4 DESCRIPTORS", "5 RESOURCES", "6 TIMEOUT");
        assertThat(RejectReason.statusOf(6)).isEqualTo(Status.UNREACHABLE);
        assertThat(RejectReason.statusOf(100)).isEqualTo(Status.PROTOCOL_ERROR);
    }

    @Test
    void aPeerThatOffersVersionsTwoAndOneIsReachedByOne() {
        try (TransportDriver client = new TransportDriver(Fabrics.only("mailbox"), "mailbox");
                TransportDriver server = new TransportDriver(Fabrics.only("mailbox"), "mailbox")) {
            List<TransportAddress> offers = List.of(
                    new Handshake(2, 0).toAddress(), server.asPeer().addresses().getFirst());
            LaneProbe near = client.connect(new PeerAddress(server.uuid, true, offers));
            TransportDriver.await(() -> near.offer(2, new byte[] {7}), client, server);
            TransportDriver.await(
                    () -> !server.accepted.isEmpty()
                            && !server.accepted.getFirst().frames.isEmpty(),
                    client,
                    server);

            assertThat(server.accepted.getFirst().frames).containsExactly(new LaneProbe.Frame(2, "07"));
        }
    }
}
