package dev.weft.internal.transport.tcp;

import static dev.weft.internal.transport.tcp.RawSocket.MAGIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.LaneProbe;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that are not UCX, on a worker's own ports. */
class StrayInputTest {
    private static final String HTTP = "474554202f6865616c746820485454502f312e310d0a0d0a";

    private final List<ControlProbe> connections = new ArrayList<>();
    private TcpFixture fixture;

    @AfterEach
    void close() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                HTTP,
                MAGIC + "02 1d000000",
                MAGIC + "20 ffffffff",
                MAGIC + "20 ffffff7f",
                MAGIC + "20 04000000 02000000",
                MAGIC + "20 1d000000 02000000 00 0000000000000000 0200 a295 7f000001 0000000000000000"
            })
    void s21_theDataPortDropsWhatIsNoHello(String input) {
        fixture = new TcpFixture();
        fixture.connect(fixture.dataPort()).write(input).expectEnd();
        assertThat(fixture.driver.accepted).isEmpty();
        assertThat(fixture.stack().pool.pooledInUse()).isZero();
        fixture.connect(fixture.dataPort()).write(DataSocketTest.HELLO).expect(DataSocketTest.ACK);
    }

    @Test
    void s21_aHelloCutAnywhereLeavesNothingBehind() {
        fixture = new TcpFixture();
        for (int digits = 0; digits < DataSocketTest.HELLO.length(); digits += 2) {
            RawSocket stray = fixture.connect(fixture.dataPort()).write(DataSocketTest.HELLO.substring(0, digits));
            fixture.await(() -> !fixture.stack().helloReaders.isEmpty());
            stray.close();
            fixture.await(() -> fixture.stack().helloReaders.isEmpty());
        }
        assertThat(fixture.driver.accepted).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {HTTP, "0108000000000000", "ffffffffffffffff 0000000000000000"})
    void s21_aListenerDropsAnOversizedMessage(String input) {
        fixture = new TcpFixture();
        fixture.connect(listen()).write(input).expectEnd();
        assertThat(connections.getFirst().messages).isEmpty();
        assertThat(connections.getFirst().end).isEqualTo(Status.PROTOCOL_ERROR);
    }

    @Test
    void s21_silentClientsTimeOutWhileTheWorkerSleeps() {
        fixture = new TcpFixture("WEFT_CONNECT_TIMEOUT", "200ms");
        InetSocketAddress listener = listen();
        RawSocket complete = fixture.connect(listener).write("00".repeat(16));
        RawSocket data = fixture.connect(fixture.dataPort()).write(MAGIC);
        RawSocket partial = fixture.connect(listener).write("08");
        fixture.driver.sleepUntil(() -> data.hasEnded() && partial.hasEnded());

        assertThat(connections.get(1).end).isEqualTo(Status.TIMED_OUT);
        assertThat(complete.hasEnded()).isFalse();
    }

    @Test
    void s21_aCrowdOfSilentClientsIsBoundedAndAPeerStillGetsIn() {
        fixture = new TcpFixture("WEFT_CONNECT_TIMEOUT", "4s", "UCX_LOG_LEVEL", "error");
        int capacity = fixture.stack().pendingAccepts.capacity();
        for (int index = 0; index < capacity + 3; index++) {
            fixture.connect(fixture.dataPort());
            fixture.driver.progress();
        }
        fixture.connect(fixture.dataPort()).write(DataSocketTest.HELLO);
        fixture.driver.sleepUntil(() -> {
            assertThat(fixture.stack().helloReaders).hasSizeLessThanOrEqualTo(capacity);
            return !fixture.driver.accepted.isEmpty();
        });
    }

    @Test
    void connectingToAServerThatIsNotUcxFailsClearly() {
        fixture = new TcpFixture("WEFT_CONNECT_TIMEOUT", "1s");
        RawSocket.Server server = fixture.listen();
        LaneProbe greeted = fixture.driver.connect(server.asPeer());
        server.accept().write("32323020736d74700d0a");
        LaneProbe ignored = fixture.driver.connect(server.asPeer());
        fixture.driver.sleepUntil(() -> greeted.end != null && ignored.end != null);

        assertThat(greeted.end).isEqualTo(Status.PROTOCOL_ERROR);
        assertThat(ignored.end).isEqualTo(Status.TIMED_OUT);
        assertThat(ignored.end.detail()).contains("WEFT_CONNECT_TIMEOUT");
    }

    private InetSocketAddress listen() {
        return fixture.connectionManager()
                .listen(
                        new InetSocketAddress(TcpFixture.LOOPBACK, 0),
                        connection -> connections.add(new ControlProbe(connection)))
                .address();
    }
}
