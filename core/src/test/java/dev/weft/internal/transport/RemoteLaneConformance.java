package dev.weft.internal.transport;

import static dev.weft.internal.transport.LaneProbe.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.LaneProbe.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** What a transport between two workers promises besides: above all, that a sleeping one is woken. */
public abstract class RemoteLaneConformance extends LaneConformance {
    @Override
    final TransportDriver otherStation() {
        return newDriver();
    }

    @Test
    void u19_r2_aFrameWakesASleeper() {
        server.settle();
        Frame sent = send(near, 1, pattern(1, 8));
        TransportDriver.await(near::hasReleasedAll, client);
        server.sleep();
        expect(far, List.of(sent));
    }

    @Test
    void r2_roomWakesASleepingWriter() {
        List<Frame> sent = near.fill(Lane.SMALLEST_FRAME_LIMIT);
        client.settle();
        while (near.offer(2, pattern(0, Lane.SMALLEST_FRAME_LIMIT))) {
            sent.add(Frame.of(2, pattern(0, Lane.SMALLEST_FRAME_LIMIT)));
            client.settle();
        }
        client.settle();
        server.settle();
        client.sleep();
        expect(far, sent);
    }

    @Test
    void thePeersEndWakesASleeper() {
        server.settle();
        client.close();
        server.sleep();
        await(() -> far.end != null);
        assertThat(far.end).isEqualTo(Status.CONNECTION_RESET);
    }

    @Test
    void aNewLaneWakesASleeper() {
        PeerAddress peer = server.asPeer();
        server.settle();
        LaneProbe second = client.connect(peer);
        client.settle();
        server.sleep();
        Frame sent = send(second, 1, pattern(1, 8));
        await(() -> server.accepted.size() == 2);
        expect(server.accepted.getLast(), List.of(sent));
    }

    @Test
    void u19_losesNoWakeUpWhileBothSidesSleep() throws Exception {
        FutureTask<List<Frame>> other = new FutureTask<>(() -> exchange(server, far, 2));
        new Thread(other).start();
        List<Frame> forth = exchange(client, near, 1);
        List<Frame> back = other.get();
        assertThat(far.frames.equals(forth) && near.frames.equals(back)).isTrue();
    }

    @Test
    void failsToConnectToAWorkerThatHasClosed() {
        PeerAddress peer = server.asPeer();
        server.close();
        Status failure;
        try {
            LaneProbe late = client.connect(peer);
            await(() -> late.end != null);
            failure = late.end;
        } catch (WeftException atOnce) {
            failure = atOnce.status();
        }
        assertThat(failure).isIn(Status.UNREACHABLE, Status.CONNECTION_REFUSED, Status.CONNECTION_RESET);
    }

    @Test
    void saysWhyAPeerWithoutItsEntryCannotBeReached() {
        assertThatThrownBy(() -> client.transport.routes(new PeerAddress(1, true, List.of())))
                .isInstanceOfSatisfying(
                        WeftException.class,
                        failure -> assertThat(failure.status().detail()).isNotBlank());
    }

    /** Sends each frame only when the other side has caught up, after a random gap. */
    private static List<Frame> exchange(TransportDriver driver, LaneProbe probe, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Frame> sent = new ArrayList<>();
        while (sent.size() < 2000) {
            for (int gap = random.nextInt(200); gap > 0; gap--) {
                Thread.onSpinWait();
            }
            byte[] body = pattern(sent.size(), random.nextInt(Lane.SMALLEST_FRAME_LIMIT) >> random.nextInt(12));
            driver.sleepUntil(() -> probe.offer(1, body));
            sent.add(Frame.of(1, body));
            driver.sleepUntil(() -> probe.frames.size() >= sent.size() && probe.hasReleasedAll());
        }
        return sent;
    }
}
