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
    final Station otherStation() {
        return new Station(newFactory(), transportName());
    }

    @Test
    void u19_r2_aFrameWakesASleeper() {
        accepting.settle();
        Frame sent = send(near, 1, pattern(1, 8));
        Station.await(near::hasReleasedAll, dialling);
        accepting.sleep();
        expect(far, List.of(sent));
    }

    @Test
    void r2_roomWakesASleepingWriter() {
        List<Frame> sent = near.fill(Lane.SMALLEST_FRAME_LIMIT);
        dialling.settle();
        while (near.offer(2, pattern(0, Lane.SMALLEST_FRAME_LIMIT))) {
            sent.add(Frame.of(2, pattern(0, Lane.SMALLEST_FRAME_LIMIT)));
            dialling.settle();
        }
        dialling.settle();
        accepting.settle();
        dialling.sleep();
        expect(far, sent);
    }

    @Test
    void thePeersEndWakesASleeper() {
        accepting.settle();
        dialling.close();
        accepting.sleep();
        await(() -> far.end != null);
        assertThat(far.end).isEqualTo(Status.CONNECTION_RESET);
    }

    @Test
    void aNewLaneWakesASleeper() {
        PeerAddress peer = accepting.asPeer();
        accepting.settle();
        LaneProbe second = dialling.connect(peer);
        dialling.settle();
        accepting.sleep();
        Frame sent = send(second, 1, pattern(1, 8));
        await(() -> accepting.accepted.size() == 2);
        expect(accepting.accepted.getLast(), List.of(sent));
    }

    @Test
    void u19_losesNoWakeUpWhileBothSidesSleep() throws Exception {
        FutureTask<List<Frame>> other = new FutureTask<>(() -> exchange(accepting, far, 2));
        new Thread(other).start();
        List<Frame> forth = exchange(dialling, near, 1);
        List<Frame> back = other.get();
        assertThat(far.frames.equals(forth) && near.frames.equals(back)).isTrue();
    }

    @Test
    void failsToConnectToAWorkerThatHasClosed() {
        PeerAddress peer = accepting.asPeer();
        accepting.close();
        Status failure;
        try {
            LaneProbe late = dialling.connect(peer);
            await(() -> late.end != null);
            failure = late.end;
        } catch (WeftException atOnce) {
            failure = atOnce.status();
        }
        assertThat(failure).isIn(Status.UNREACHABLE, Status.CONNECTION_REFUSED, Status.CONNECTION_RESET);
    }

    @Test
    void saysWhyAPeerWithoutItsEntryCannotBeReached() {
        assertThatThrownBy(() -> dialling.transport.routes(new PeerAddress(1, true, List.of())))
                .isInstanceOfSatisfying(
                        WeftException.class,
                        failure -> assertThat(failure.status().detail()).isNotBlank());
    }

    /** Sends each frame only when the other side has caught up, after a random gap. */
    private static List<Frame> exchange(Station station, LaneProbe probe, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Frame> sent = new ArrayList<>();
        while (sent.size() < 2000) {
            for (int gap = random.nextInt(200); gap > 0; gap--) {
                Thread.onSpinWait();
            }
            byte[] body = pattern(sent.size(), random.nextInt(Lane.SMALLEST_FRAME_LIMIT) >> random.nextInt(12));
            station.sleepUntil(() -> probe.offer(1, body));
            sent.add(Frame.of(1, body));
            station.sleepUntil(() -> probe.frames.size() >= sent.size() && probe.hasReleasedAll());
        }
        return sent;
    }
}
