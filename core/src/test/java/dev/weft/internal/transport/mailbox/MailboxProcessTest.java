package dev.weft.internal.transport.mailbox;

import static dev.weft.internal.transport.LaneProbe.pattern;
import static dev.weft.internal.transport.Station.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.memory.shared.OwnedMemory;
import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.MemoryFiles;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.LaneProbe.Frame;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Station;
import dev.weft.internal.transport.ring.RingLayout;
import dev.weft.testing.ChildJvm;
import java.util.ArrayDeque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lanes to other processes, which are killed, stopped or out of descriptors. */
@Tag("extended")
class MailboxProcessTest {
    private final Station station = station();

    /** Sends numbered frames to a worker for as long as it lives. */
    static final class Flood {
        private Flood() {}

        public static void main(String[] arguments) {
            Station station = station();
            LaneProbe lane = station.connect(peer(arguments[0]));
            for (int number = 0; lane.end == null; number++) {
                byte[] body = body(number);
                station.sleepUntil(() -> lane.end != null || lane.offer(1, body));
            }
        }
    }

    /** Accepts one lane, and then has a descriptor for the next socket but none for its memory. */
    static final class OutOfDescriptors {
        private OutOfDescriptors() {}

        public static void main(String[] arguments) {
            Station station = station();
            station.asPeer();
            station.settle();
            IO.println("uuid " + station.uuid);
            // Sleeping once loads its classes while there are descriptors to read them with.
            station.sleep();
            station.sleepUntil(() -> !station.accepted.isEmpty());
            station.settle();
            ArrayDeque<Integer> files = new ArrayDeque<>();
            for (int file = MemoryFiles.create("filler", 0); file >= 0; file = MemoryFiles.create("filler", 0)) {
                files.add(file);
            }
            Descriptors.close(files.remove());
            IO.println("exhausted");
            station.sleepUntil(() -> station.accepted.getFirst().end != null);
        }
    }

    /** Allocates more regions than it may have descriptors, and then opens a mailbox. */
    static final class ManyRegions {
        private ManyRegions() {}

        public static void main(String[] arguments) {
            List<OwnedMemory> regions = Stream.generate(() -> OwnedMemory.allocate(8, true))
                    .limit(300)
                    .toList();
            station().asPeer();
            IO.println("shared "
                    + regions.stream()
                            .filter(region -> region.ticket().length > 0)
                            .count());
        }
    }

    @AfterEach
    void close() {
        station.close();
    }

    @Test
    void scenario5_aKilledWriterLeavesWholeFramesAndHarmsNobody() {
        SplittableRandom random = new SplittableRandom(1);
        try (Station steady = station()) {
            LaneProbe.Pair pair = steady.connect(station);
            for (int round = 0; round < 5; round++) {
                int known = station.accepted.size();
                try (ChildJvm child = flood()) {
                    station.sleepUntil(() -> station.accepted.size() > known);
                    LaneProbe lane = station.accepted.getLast();
                    int moment = 1 + random.nextInt(3000);
                    station.sleepUntil(() -> lane.frames.size() >= moment);
                    ProcessHandle.of(child.pid()).orElseThrow().destroyForcibly();
                    station.sleepUntil(() -> lane.end != null);
                    assertThat(lane.end).isEqualTo(Status.CONNECTION_RESET);
                    assertNumbered(lane.frames);
                }
                assertThat(pair.near().offer(1, body(round))).isTrue();
            }
            await(() -> pair.far().frames.size() == 5, station);
            assertNumbered(pair.far().frames);
        }
    }

    @Test
    void scenario7_aDeathWakesASleeper() {
        try (ChildJvm child = flood()) {
            LaneProbe lane = accept();
            child.signal("STOP");
            station.settle();
            child.kill();
            station.sleep();
            station.sleepUntil(() -> lane.end != null);
            assertThat(lane.end).isEqualTo(Status.CONNECTION_RESET);
        }
    }

    @Test
    void scenario9_aStoppedPeerIsOnlyBackPressure() {
        try (ChildJvm child = flood()) {
            LaneProbe lane = accept();
            assertThat(lane.lane.sharedMemory().peerMemory()).isEqualTo(new ProcessMemory((int) child.pid()));
            child.signal("STOP");
            lane.verdict = () -> LaneEvents.REFUSED;
            lane.fill(3000);
            int announced = lane.writableCount;
            int received = lane.frames.size();

            child.signal("CONT");
            station.sleepUntil(() -> lane.writableCount > announced);
            lane.verdict = () -> LaneEvents.CONSUMED;
            lane.lane.resume();
            station.sleepUntil(() -> lane.frames.size() > received + 3000);
            assertThat(lane.end).isNull();
            assertNumbered(lane.frames);
        }
    }

    @Test
    void scenario20_aPeerWithoutADescriptorForTheMemorySaysSo() {
        try (ChildJvm child = ChildJvm.of(OutOfDescriptors.class)
                .through("prlimit", "--nofile=200")
                .start()) {
            PeerAddress peer = peer(child.expect("uuid"));
            LaneProbe first = station.connect(peer);
            child.expect("exhausted");
            LaneProbe second = station.connect(peer);
            station.sleepUntil(() -> second.end != null);
            assertThat(second.end.detail()).as(child.output()).contains("out of descriptors");

            first.close();
            assertThat(child.awaitExit()).as(child.output()).isZero();
        }
    }

    @Test
    void scenario20_regionsLeaveDescriptorsForConnections() {
        try (ChildJvm child = ChildJvm.of(ManyRegions.class)
                .through("prlimit", "--nofile=200")
                .start()) {
            assertThat(Integer.parseInt(child.expect("shared"))).isBetween(1, 100);
        }
    }

    private ChildJvm flood() {
        station.asPeer();
        return ChildJvm.of(Flood.class, Long.toString(station.uuid)).start();
    }

    private LaneProbe accept() {
        station.sleepUntil(() -> !station.accepted.isEmpty());
        return station.accepted.getFirst();
    }

    private static Station station() {
        return new Station(Fabrics.only(MailboxTransport.NAME), MailboxTransport.NAME);
    }

    private static PeerAddress peer(String uuid) {
        return new PeerAddress(Long.parseLong(uuid), true, List.of(new Handshake(RingLayout.VERSION, 0).toAddress()));
    }

    private static byte[] body(int number) {
        return pattern(number, number * 37 % 2000);
    }

    private static void assertNumbered(List<Frame> frames) {
        for (int number = 0; number < frames.size(); number++) {
            assertThat(frames.get(number)).isEqualTo(Frame.of(1, body(number)));
        }
    }
}
