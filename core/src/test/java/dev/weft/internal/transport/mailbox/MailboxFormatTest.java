package dev.weft.internal.transport.mailbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Station;
import dev.weft.internal.transport.TransportAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins how version 1 finds a mailbox and is turned away. {@link MailboxTest} pins the greeting. */
class MailboxFormatTest {
    @Test
    void theNames() {
        assertThat(Greeting.socketName(0xFEDC_BA98_7654_3210L)).isEqualTo("weft-mailbox-fedcba9876543210");
        assertThat(Greeting.socketName(0xA)).isEqualTo("weft-mailbox-a");
        assertThat(Greeting.CHECKSUM).isEqualTo(0xBAF9);
    }

    @Test
    void theRefusals() {
        assertThat(List.of(Refusal.values()))
                .map(refusal -> refusal.code + " " + refusal)
                .contains("1 USER", "2 GREETING", "3 MEMORY", "4 DESCRIPTORS", "5 RESOURCES", "6 SILENCE");
        assertThat(Refusal.statusOf(6)).isEqualTo(Status.UNREACHABLE);
        assertThat(Refusal.statusOf(100)).isEqualTo(Status.PROTOCOL_ERROR);
    }

    @Test
    void aPeerThatOffersVersionsTwoAndOneIsReachedByOne() {
        try (Station client = new Station(Fabrics.only("mailbox"), "mailbox");
                Station server = new Station(Fabrics.only("mailbox"), "mailbox")) {
            List<TransportAddress> offers = List.of(
                    new Greeting(2, 0).toAddress(), server.asPeer().addresses().getFirst());
            LaneProbe near = client.connect(new PeerAddress(server.uuid, true, offers));
            Station.await(() -> near.offer(2, new byte[] {7}), client, server);
            Station.await(
                    () -> !server.accepted.isEmpty()
                            && !server.accepted.getFirst().frames.isEmpty(),
                    client,
                    server);

            assertThat(server.accepted.getFirst().frames).containsExactly(new LaneProbe.Frame(2, "07"));
        }
    }
}
