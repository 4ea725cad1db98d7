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

    private final List<CallProbe> calls = new ArrayList<>();
    private Site site;

    @AfterEach
    void close() {
        site.close();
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
    void s21_theDataPortDropsWhatIsNoGreeting(String input) {
        site = new Site();
        site.call(site.dataPort()).write(input).expectEnd();
        assertThat(site.station.accepted).isEmpty();
        assertThat(site.network().pool.taken()).isZero();
        site.call(site.dataPort()).write(DataSocketTest.GREETING).expect(DataSocketTest.ACK);
    }

    @Test
    void s21_aGreetingCutAnywhereLeavesNothingBehind() {
        site = new Site();
        for (int digits = 0; digits < DataSocketTest.GREETING.length(); digits += 2) {
            RawSocket stray = site.call(site.dataPort()).write(DataSocketTest.GREETING.substring(0, digits));
            site.await(() -> !site.network().greetings.isEmpty());
            stray.close();
            site.await(() -> site.network().greetings.isEmpty());
        }
        assertThat(site.station.accepted).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {HTTP, "0108000000000000", "ffffffffffffffff 0000000000000000"})
    void s21_aListenerDropsAnOversizedMessage(String input) {
        site = new Site();
        site.call(listen()).write(input).expectEnd();
        assertThat(calls.getFirst().messages).isEmpty();
        assertThat(calls.getFirst().end).isEqualTo(Status.PROTOCOL_ERROR);
    }

    @Test
    void s21_silentCallersTimeOutWhileTheWorkerSleeps() {
        site = new Site("WEFT_CONNECT_TIMEOUT", "200ms");
        InetSocketAddress listener = listen();
        RawSocket talker = site.call(listener).write("00".repeat(16));
        RawSocket data = site.call(site.dataPort()).write(MAGIC);
        RawSocket mumbler = site.call(listener).write("08");
        site.station.sleepUntil(() -> data.hasEnded() && mumbler.hasEnded());

        assertThat(calls.get(1).end).isEqualTo(Status.TIMED_OUT);
        assertThat(talker.hasEnded()).isFalse();
    }

    @Test
    void s21_aCrowdOfSilentCallersIsBoundedAndAPeerStillGetsIn() {
        site = new Site("WEFT_CONNECT_TIMEOUT", "4s", "UCX_LOG_LEVEL", "error");
        int seats = site.network().waitingRoom.seats();
        for (int index = 0; index < seats + 3; index++) {
            site.call(site.dataPort());
            site.station.progress();
        }
        site.call(site.dataPort()).write(DataSocketTest.GREETING);
        site.station.sleepUntil(() -> {
            assertThat(site.network().greetings).hasSizeLessThanOrEqualTo(seats);
            return !site.station.accepted.isEmpty();
        });
    }

    @Test
    void diallingAServerThatIsNotUcxFailsClearly() {
        site = new Site("WEFT_CONNECT_TIMEOUT", "1s");
        RawSocket.Server server = site.listen();
        LaneProbe greeted = site.station.connect(server.asPeer());
        server.accept().write("32323020736d74700d0a");
        LaneProbe ignored = site.station.connect(server.asPeer());
        site.station.sleepUntil(() -> greeted.end != null && ignored.end != null);

        assertThat(greeted.end).isEqualTo(Status.PROTOCOL_ERROR);
        assertThat(ignored.end).isEqualTo(Status.TIMED_OUT);
        assertThat(ignored.end.detail()).contains("WEFT_CONNECT_TIMEOUT");
    }

    private InetSocketAddress listen() {
        return site.connectionManager()
                .listen(new InetSocketAddress(Site.LOOPBACK, 0), call -> calls.add(new CallProbe(call)))
                .address();
    }
}
