package dev.weft.internal.transport.tcp;

import static dev.weft.internal.transport.tcp.RawSocket.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Status;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.transport.Station;
import dev.weft.internal.transport.TransportAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SwitchboardTest {
    /** What native UCX 1.22.0 sends to a listener. */
    private static final String NATIVE_DATA =
            "00c004ce457f000020000080cf1917b75138539e3e4bd7e037370113230000c2a2950aa295030000000000000081";

    private static final String NATIVE_REQUEST = "2e00000000000000 0000000000000000" + NATIVE_DATA;
    private static final String REJECTION = "0000000000000000 e900000000000000";

    private final Site site = new Site();
    private final List<CallProbe> calls = new ArrayList<>();
    private final ConnectionManager.ListenSocket line = listen("127.0.0.1", 0);

    @AfterEach
    void close() {
        site.close();
    }

    @Test
    void readsNativesRequestInAnyPiecesAndAnswers() {
        RawSocket client = site.call(line.address());
        client.trickle(NATIVE_REQUEST);
        CallProbe server = requested();
        assertThat(server.messages).containsExactly("0:" + NATIVE_DATA);
        assertThat(server.call.localAddress()).isEqualTo(line.address());

        server.call.send(0, new byte[] {7});
        server.call.finish();
        client.expect("0100000000000000 0000000000000000 07");
        client.expectEnd();
        client.write("0000000000000000 00ffffffffffffff").close();
        site.await(() -> server.end != null);
        assertThat(server.messages).endsWith("0:");
        assertThat(server.end).isEqualTo(Status.CONNECTION_RESET);
    }

    @Test
    void diallerMaySendBeforeItIsConnectedAndHearsARejection() {
        RawSocket.Server listener = site.listen();
        CallProbe client = new CallProbe(site.connectionManager().connect(listener.address()));
        client.call.send(0, RawSocket.bytes(NATIVE_DATA));
        RawSocket server = listener.accept();
        server.expect(NATIVE_REQUEST);
        assertThat(client.connected).isTrue();
        assertThat(client.call.localAddress().getAddress()).isEqualTo(Site.LOOPBACK);

        server.write(REJECTION).close();
        site.await(() -> client.end != null);
        assertThat(client.messages).containsExactly("-23:");
    }

    @Test
    void becomesALaneWithoutHavingReadItsFrames() {
        RawSocket client = site.call(line.address()).write(NATIVE_REQUEST + frame(2, "01"));
        CallProbe server = requested();
        server.call.send(0, new byte[0]);
        LaneProbe lane = site.probe(server.call.toLane());
        server.call.close();
        assertThat(lane.offer(3, new byte[] {2})).isTrue();

        client.expect("00".repeat(16) + frame(3, "02"));
        site.await(() -> !lane.frames.isEmpty());
        assertThat(lane.frames).containsExactly(new LaneProbe.Frame(2, "01"));
    }

    @Test
    void aParkedCallOutlivesItsWorkerAndResumesOnAnother() {
        RawSocket client = site.call(line.address()).write(NATIVE_REQUEST);
        ControlConnection.Detached parked = requested().call.detach();
        site.station.close();
        try (Site other = new Site()) {
            CallProbe server = new CallProbe(parked.attach(other.connectionManager()));
            client.write("00".repeat(16));
            other.await(() -> !server.messages.isEmpty());
            assertThatThrownBy(() -> parked.attach(other.connectionManager()))
                    .isInstanceOf(IllegalStateException.class);
        }
        client.expectEnd();
    }

    @Test
    void dismissesAParkedCallFromAnyThread() throws InterruptedException {
        RawSocket client = site.call(line.address()).write(NATIVE_REQUEST);
        ControlConnection.Detached parked = requested().call.detach();
        Thread.ofVirtual().start(() -> parked.reject(-23)).join();
        client.expect(REJECTION);
        client.expectEnd();
    }

    @Test
    void saysThatNothingListens() {
        line.close();
        CallProbe client = new CallProbe(site.connectionManager().connect(line.address()));
        site.await(() -> client.end != null);
        assertThat(client.end).isEqualTo(Status.CONNECTION_REFUSED);
        assertThat(client.end.detail()).contains("127.0.0.1:" + line.address().getPort());
    }

    @Test
    void refusesABusyPortButRebindsOneThatWasJustClosed() {
        int port = line.address().getPort();
        assertThatThrownBy(() -> listen("127.0.0.1", port)).hasMessageContainingAll("busy", "127.0.0.1:" + port);

        RawSocket client = site.call(line.address()).write(NATIVE_REQUEST);
        requested().call.close();
        client.expectEnd();
        line.close();
        assertThat(listen("127.0.0.1", port).address().getPort()).isEqualTo(port);
    }

    @Test
    void refusesAddressesThatNameNoPlace() {
        assertThatThrownBy(() ->
                        site.connectionManager().connect(InetSocketAddress.createUnresolved("nowhere.invalid", 1)))
                .hasMessageContaining("'nowhere.invalid' did not resolve");
        assertThatThrownBy(() -> listen("fe80::1", 0)).hasMessageContaining("[fe80::1]:0 is link-local");
    }

    @Test
    void keyedSocketIsDialledByTheLowerAddressWithThePeersKey() {
        RawSocket.Server peer = site.listen();
        SocketPairing pairing = site.connectionManager().pair(Site.LOOPBACK);
        LaneProbe lane = site.probe(pairing.lane());
        String own = HexFormat.of().formatHex(pairing.endpointAddress());
        String theirs = "%04x0310000000000000".formatted(peer.address().getPort());
        assertThat(lane.offer(2, new byte[0])).isFalse();

        pairing.connect(withoutDevice(pairing), RawSocket.bytes(theirs), Site.LOOPBACK);
        RawSocket data;
        if (TcpEntry.port(pairing.endpointAddress()) < peer.address().getPort()) {
            data = peer.accept();
            data.expect(keyedGreeting(theirs, own));
        } else {
            data = site.call(site.dataPort()).write(keyedGreeting(own, theirs));
        }
        site.await(() -> lane.offer(2, new byte[0]));
        data.expect(frame(2, ""));

        assertThat(pairing.isKeptBy(RawSocket.bytes(theirs))).isTrue();
        assertThat(pairing.isKeptBy(RawSocket.bytes(theirs.substring(0, 4) + own.substring(4))))
                .isTrue();
        assertThat(pairing.isKeptBy(RawSocket.bytes(theirs.substring(0, 4) + "0400000000000000")))
                .isFalse();
        assertThat(pairing.isKeptBy(RawSocket.bytes(own))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void twoPairingsMakeOneLaneAlsoOnOneWorker(String address) {
        InetAddress host = InetAddress.ofLiteral(address);
        for (Site other : List.of(site.own(new Site()), site)) {
            SocketPairing near = site.connectionManager().pair(host);
            SocketPairing far = other.connectionManager().pair(host);
            LaneProbe sender = site.probe(near.lane());
            LaneProbe receiver = other.probe(far.lane());
            near.connect(far.address(), far.endpointAddress(), host);
            far.connect(withoutDevice(near), near.endpointAddress(), host);

            Station.await(() -> sender.offer(2, new byte[1]), site.station, other.station);
            Station.await(() -> !receiver.frames.isEmpty(), site.station, other.station);
            assertThat(other.station.accepted).isEmpty();
        }
    }

    @Test
    void aKeyWorksBeforeConnectButOnlyOnceAndNotAfterItIsWithdrawn() {
        SocketPairing used = site.connectionManager().pair(Site.LOOPBACK);
        SocketPairing withdrawn = site.connectionManager().pair(Site.LOOPBACK);
        LaneProbe lane = site.probe(used.lane());
        withdrawn.lane().close();

        site.call(site.dataPort()).write(keyedGreeting(used) + frame(1, "01"));
        site.await(() -> !lane.frames.isEmpty());
        site.call(site.dataPort()).write(keyedGreeting(used)).expectEnd();
        site.call(site.dataPort()).write(keyedGreeting(withdrawn)).expectEnd();
        assertThat(lane.end).isNull();
    }

    @Test
    void aDataPortClosesWithItsLastOfferUnlessItWasPublished() {
        Site client = site.own(new Site());
        SocketPairing first = client.connectionManager().pair(Site.LOOPBACK);
        SocketPairing second = client.connectionManager().pair(Site.LOOPBACK);
        var offered = new InetSocketAddress(Site.LOOPBACK, TcpEntry.port(first.endpointAddress()));
        first.lane().close();
        assertThatThrownBy(() -> site.connectionManager().listen(offered, _ -> {}))
                .hasMessageStartingWith("busy");
        second.lane().close();
        site.connectionManager().listen(offered, _ -> {}).close();

        InetSocketAddress published = client.dataPort();
        client.connectionManager().pair(Site.LOOPBACK).lane().close();
        assertThatThrownBy(() -> site.connectionManager().listen(published, _ -> {}))
                .hasMessageStartingWith("busy");
    }

    @Test
    void refusesDamagedPairingAddresses() {
        SocketPairing pairing = site.connectionManager().pair(Site.LOOPBACK);
        byte[] endpoint = pairing.endpointAddress();
        TransportAddress damaged = new TransportAddress(TcpEntry.CHECKSUM, new byte[] {0, 2, 127}, new byte[2]);
        assertThatThrownBy(() -> pairing.connect(pairing.address(), new byte[9], Site.LOOPBACK))
                .hasMessageContaining("endpoint address is damaged");
        assertThatThrownBy(() -> pairing.connect(damaged, endpoint, Site.LOOPBACK))
                .hasMessageContaining("device address is damaged");
        assertThatThrownBy(() -> pairing.connect(withoutDevice(pairing), endpoint, InetAddress.ofLiteral("::1")))
                .hasMessageContaining("same family");
    }

    @Test
    void dataPortsStayWithinThePermittedRange() {
        int port = line.address().getPort();
        Site confined = site.own(new Site("UCX_TCP_PORT_RANGE", port + "-" + port, "UCX_LOG_LEVEL", "error"));
        assertThatThrownBy(confined::dataPort).hasMessageContaining("UCX_TCP_PORT_RANGE=" + port);
        line.close();
        assertThat(confined.dataPort().getPort()).isEqualTo(port);
    }

    private ConnectionManager.ListenSocket listen(String host, int port) {
        return site.connectionManager()
                .listen(
                        new InetSocketAddress(InetAddress.ofLiteral(host), port),
                        call -> calls.add(new CallProbe(call)));
    }

    private CallProbe requested() {
        site.await(() -> !calls.isEmpty() && !calls.getLast().messages.isEmpty());
        return calls.getLast();
    }

    private static TransportAddress withoutDevice(SocketPairing pairing) {
        return new TransportAddress(
                TcpEntry.CHECKSUM, new byte[0], pairing.address().port());
    }

    private static String keyedGreeting(SocketPairing acceptor) {
        return keyedGreeting(HexFormat.of().formatHex(acceptor.endpointAddress()), "0001");
    }

    /** Takes both sides' endpoint addresses. */
    private static String keyedGreeting(String acceptor, String dialler) {
        return RawSocket.MAGIC
                + frame(
                        32,
                        "01000000 01" + acceptor.substring(4) + "0200" + dialler.substring(0, 4)
                                + "7f000001 0000000000000000");
    }
}
