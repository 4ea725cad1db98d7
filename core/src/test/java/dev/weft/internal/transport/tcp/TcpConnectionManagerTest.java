package dev.weft.internal.transport.tcp;

import static dev.weft.internal.transport.tcp.RawSocket.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Status;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.TransportDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpConnectionManagerTest {
    /** What native UCX 1.22.0 sends to a listener. */
    private static final String NATIVE_DATA =
            "00c004ce457f000020000080cf1917b75138539e3e4bd7e037370113230000c2a2950aa295030000000000000081";

    private static final String NATIVE_REQUEST = "2e00000000000000 0000000000000000" + NATIVE_DATA;
    private static final String REJECTION = "0000000000000000 e900000000000000";

    private final TcpFixture fixture = new TcpFixture();
    private final List<ControlProbe> connections = new ArrayList<>();
    private final ConnectionManager.ListenSocket listenSocket = listen("127.0.0.1", 0);

    @AfterEach
    void close() {
        fixture.close();
    }

    @Test
    void readsNativesRequestInAnyPiecesAndAnswers() {
        RawSocket client = fixture.connect(listenSocket.address());
        client.trickle(NATIVE_REQUEST);
        ControlProbe server = requested();
        assertThat(server.messages).containsExactly("0:" + NATIVE_DATA);
        assertThat(server.connection.localAddress()).isEqualTo(listenSocket.address());

        server.connection.send(0, new byte[] {7});
        server.connection.finish();
        client.expect("0100000000000000 0000000000000000 07");
        client.expectEnd();
        client.write("0000000000000000 00ffffffffffffff").close();
        fixture.await(() -> server.end != null);
        assertThat(server.messages).endsWith("0:");
        assertThat(server.end).isEqualTo(Status.CONNECTION_RESET);
    }

    @Test
    void clientMaySendBeforeItIsConnectedAndHearsARejection() {
        RawSocket.Server listener = fixture.listen();
        ControlProbe client = new ControlProbe(fixture.connectionManager().connect(listener.address()));
        client.connection.send(0, RawSocket.bytes(NATIVE_DATA));
        RawSocket server = listener.accept();
        server.expect(NATIVE_REQUEST);
        assertThat(client.connected).isTrue();
        assertThat(client.connection.localAddress().getAddress()).isEqualTo(TcpFixture.LOOPBACK);

        server.write(REJECTION).close();
        fixture.await(() -> client.end != null);
        assertThat(client.messages).containsExactly("-23:");
    }

    @Test
    void becomesALaneWithoutHavingReadItsFrames() {
        RawSocket client = fixture.connect(listenSocket.address()).write(NATIVE_REQUEST + frame(2, "01"));
        ControlProbe server = requested();
        server.connection.send(0, new byte[0]);
        LaneProbe lane = fixture.probe(server.connection.toLane());
        server.connection.close();
        assertThat(lane.offer(3, new byte[] {2})).isTrue();

        client.expect("00".repeat(16) + frame(3, "02"));
        fixture.await(() -> !lane.frames.isEmpty());
        assertThat(lane.frames).containsExactly(new LaneProbe.Frame(2, "01"));
    }

    @Test
    void aDetachedConnectionOutlivesItsWorkerAndResumesOnAnother() {
        RawSocket client = fixture.connect(listenSocket.address()).write(NATIVE_REQUEST);
        ControlConnection.Detached detached = requested().connection.detach();
        fixture.driver.close();
        try (TcpFixture other = new TcpFixture()) {
            ControlProbe server = new ControlProbe(detached.attach(other.connectionManager()));
            client.write("00".repeat(16));
            other.await(() -> !server.messages.isEmpty());
            assertThatThrownBy(() -> detached.attach(other.connectionManager()))
                    .isInstanceOf(IllegalStateException.class);
        }
        client.expectEnd();
    }

    @Test
    void rejectsADetachedConnectionFromAnyThread() throws InterruptedException {
        RawSocket client = fixture.connect(listenSocket.address()).write(NATIVE_REQUEST);
        ControlConnection.Detached detached = requested().connection.detach();
        Thread.ofVirtual().start(() -> detached.reject(-23)).join();
        client.expect(REJECTION);
        client.expectEnd();
    }

    @Test
    void saysThatNothingListens() {
        listenSocket.close();
        ControlProbe client = new ControlProbe(fixture.connectionManager().connect(listenSocket.address()));
        fixture.await(() -> client.end != null);
        assertThat(client.end).isEqualTo(Status.CONNECTION_REFUSED);
        assertThat(client.end.detail())
                .contains("127.0.0.1:" + listenSocket.address().getPort());
    }

    @Test
    void refusesABusyPortButRebindsOneThatWasJustClosed() {
        int port = listenSocket.address().getPort();
        assertThatThrownBy(() -> listen("127.0.0.1", port)).hasMessageContainingAll("busy", "127.0.0.1:" + port);

        RawSocket client = fixture.connect(listenSocket.address()).write(NATIVE_REQUEST);
        requested().connection.close();
        client.expectEnd();
        listenSocket.close();
        assertThat(listen("127.0.0.1", port).address().getPort()).isEqualTo(port);
    }

    @Test
    void refusesAddressesThatNameNoPlace() {
        assertThatThrownBy(() ->
                        fixture.connectionManager().connect(InetSocketAddress.createUnresolved("nowhere.invalid", 1)))
                .hasMessageContaining("'nowhere.invalid' did not resolve");
        assertThatThrownBy(() -> listen("fe80::1", 0)).hasMessageContaining("[fe80::1]:0 is link-local");
    }

    @Test
    void keyedSocketIsConnectedByTheLowerAddressWithThePeersKey() {
        RawSocket.Server peer = fixture.listen();
        SocketPairing pairing = fixture.connectionManager().pair(TcpFixture.LOOPBACK);
        LaneProbe lane = fixture.probe(pairing.lane());
        String own = HexFormat.of().formatHex(pairing.endpointAddress());
        String theirs = "%04x0310000000000000".formatted(peer.address().getPort());
        assertThat(lane.offer(2, new byte[0])).isFalse();

        pairing.connect(withoutDevice(pairing), RawSocket.bytes(theirs), TcpFixture.LOOPBACK);
        RawSocket data;
        if (TcpEntry.port(pairing.endpointAddress()) < peer.address().getPort()) {
            data = peer.accept();
            data.expect(keyedHello(theirs, own));
        } else {
            data = fixture.connect(fixture.dataPort()).write(keyedHello(own, theirs));
        }
        fixture.await(() -> lane.offer(2, new byte[0]));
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
        for (TcpFixture other : List.of(fixture.own(new TcpFixture()), fixture)) {
            SocketPairing near = fixture.connectionManager().pair(host);
            SocketPairing far = other.connectionManager().pair(host);
            LaneProbe sender = fixture.probe(near.lane());
            LaneProbe receiver = other.probe(far.lane());
            near.connect(far.address(), far.endpointAddress(), host);
            far.connect(withoutDevice(near), near.endpointAddress(), host);

            TransportDriver.await(() -> sender.offer(2, new byte[1]), fixture.driver, other.driver);
            TransportDriver.await(() -> !receiver.frames.isEmpty(), fixture.driver, other.driver);
            assertThat(other.driver.accepted).isEmpty();
        }
    }

    @Test
    void aKeyWorksBeforeConnectButOnlyOnceAndNotAfterItIsWithdrawn() {
        SocketPairing used = fixture.connectionManager().pair(TcpFixture.LOOPBACK);
        SocketPairing withdrawn = fixture.connectionManager().pair(TcpFixture.LOOPBACK);
        LaneProbe lane = fixture.probe(used.lane());
        withdrawn.lane().close();

        fixture.connect(fixture.dataPort()).write(keyedHello(used) + frame(1, "01"));
        fixture.await(() -> !lane.frames.isEmpty());
        fixture.connect(fixture.dataPort()).write(keyedHello(used)).expectEnd();
        fixture.connect(fixture.dataPort()).write(keyedHello(withdrawn)).expectEnd();
        assertThat(lane.end).isNull();
    }

    @Test
    void aDataPortClosesWithItsLastOfferUnlessItWasPublished() {
        TcpFixture client = fixture.own(new TcpFixture());
        SocketPairing first = client.connectionManager().pair(TcpFixture.LOOPBACK);
        SocketPairing second = client.connectionManager().pair(TcpFixture.LOOPBACK);
        var offered = new InetSocketAddress(TcpFixture.LOOPBACK, TcpEntry.port(first.endpointAddress()));
        first.lane().close();
        assertThatThrownBy(() -> fixture.connectionManager().listen(offered, _ -> {}))
                .hasMessageStartingWith("busy");
        second.lane().close();
        fixture.connectionManager().listen(offered, _ -> {}).close();

        InetSocketAddress published = client.dataPort();
        client.connectionManager().pair(TcpFixture.LOOPBACK).lane().close();
        assertThatThrownBy(() -> fixture.connectionManager().listen(published, _ -> {}))
                .hasMessageStartingWith("busy");
    }

    @Test
    void refusesDamagedPairingAddresses() {
        SocketPairing pairing = fixture.connectionManager().pair(TcpFixture.LOOPBACK);
        byte[] endpoint = pairing.endpointAddress();
        TransportAddress damaged = new TransportAddress(TcpEntry.CHECKSUM, new byte[] {0, 2, 127}, new byte[2]);
        assertThatThrownBy(() -> pairing.connect(pairing.address(), new byte[9], TcpFixture.LOOPBACK))
                .hasMessageContaining("endpoint address is damaged");
        assertThatThrownBy(() -> pairing.connect(damaged, endpoint, TcpFixture.LOOPBACK))
                .hasMessageContaining("device address is damaged");
        assertThatThrownBy(() -> pairing.connect(withoutDevice(pairing), endpoint, InetAddress.ofLiteral("::1")))
                .hasMessageContaining("same family");
    }

    @Test
    void dataPortsStayWithinThePermittedRange() {
        int port = listenSocket.address().getPort();
        TcpFixture confined =
                fixture.own(new TcpFixture("UCX_TCP_PORT_RANGE", port + "-" + port, "UCX_LOG_LEVEL", "error"));
        assertThatThrownBy(confined::dataPort).hasMessageContaining("UCX_TCP_PORT_RANGE=" + port);
        listenSocket.close();
        assertThat(confined.dataPort().getPort()).isEqualTo(port);
    }

    private ConnectionManager.ListenSocket listen(String host, int port) {
        return fixture.connectionManager()
                .listen(
                        new InetSocketAddress(InetAddress.ofLiteral(host), port),
                        connection -> connections.add(new ControlProbe(connection)));
    }

    private ControlProbe requested() {
        fixture.await(
                () -> !connections.isEmpty() && !connections.getLast().messages.isEmpty());
        return connections.getLast();
    }

    private static TransportAddress withoutDevice(SocketPairing pairing) {
        return new TransportAddress(
                TcpEntry.CHECKSUM, new byte[0], pairing.address().port());
    }

    private static String keyedHello(SocketPairing acceptor) {
        return keyedHello(HexFormat.of().formatHex(acceptor.endpointAddress()), "0001");
    }

    /** Takes both sides' endpoint addresses. */
    private static String keyedHello(String acceptor, String client) {
        return RawSocket.MAGIC
                + frame(
                        32,
                        "01000000 01" + acceptor.substring(4) + "0200" + client.substring(0, 4)
                                + "7f000001 0000000000000000");
    }
}
