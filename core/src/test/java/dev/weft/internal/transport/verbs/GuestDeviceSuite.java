package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.TwoHosts.assertSame;
import static dev.weft.internal.transport.verbs.TwoHosts.filled;
import static dev.weft.internal.transport.verbs.TwoHosts.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Device;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.transport.verbs.TwoHosts.Pair;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Adds the tests that need the kernel's device, or another process. */
class GuestDeviceSuite extends DeviceConformance {
    private int loss;

    @Override
    TwoHosts open(Config settings) {
        return new TwoHosts(
                config -> Context.open(Guest.atEnd(1, config)),
                config -> Context.open(Guest.atEnd(2, config)),
                settings);
    }

    @Override
    void block(boolean blocked) {
        lose(blocked ? 100 : 0);
    }

    private void lose(int percent) {
        if (percent != loss) {
            loss = percent;
            Guest.lose(percent);
        }
    }

    @Test
    void everyProtocolSurvivesTheLossOfOnePacketInTwenty() {
        lose(5);
        Pair pair = connect();
        long lost = Guest.losses();
        Region target = filled(hosts.farContext, 0, LONG);
        RemoteRegion remote = pair.near().remoteRegion(target.key());
        MemorySegment buffer = pattern(0, LONG);
        hosts.assertCarries(pair);
        hosts.succeed(remote.put(pattern(1, LONG), 0), pair.near().flush());
        hosts.succeed(pair.far().send(target.memory(), 1), hosts.near.receive(buffer, 1));
        assertSame(buffer, pattern(1, LONG));
        hosts.succeed(remote.fetch(Atomic.SWAP_64, 0, 0));
        for (long count = 0; count < 100; count++) {
            Request add = remote.fetch(Atomic.ADD_64, 0, 1);
            hosts.succeed(add);
            assertThat(add.value()).isEqualTo(count);
        }
        assertThat(Guest.losses()).isGreaterThan(lost);
    }

    @Test
    void aPortThatGoesDownUnderLoadEndsItsLanesAndLeadsToTcp() {
        Pair pair = connect();
        Pair idle = hosts.connect(false);
        List<Request> sends = new ArrayList<>();
        for (int count = 0; count < 20; count++) {
            sends.add(pair.near().send(pattern(1, LONG), 2));
            hosts.far.receive(pattern(2, LONG), 2);
        }
        hosts.succeed(sends.getFirst());
        try {
            Guest.setLink(false);
            hosts.farRuns = false;
            assertThat(hosts.outcome(sends.getLast()).detail()).contains("rxe1:1 has gone down");
            hosts.until(() -> idle.near().status().code() < 0);
            assertThat(idle.near().status().detail()).contains("rxe1:1 has gone down");
            hosts.farRuns = true;
            Pair second = hosts.connect(true);
            assertThat(second.near().lanes()).containsExactly("tcp");
            hosts.assertCarries(second);
        } finally {
            Guest.setLink(true);
        }
        hosts.until(() -> hosts.connect(true).near().lanes().equals(List.of("rc_verbs")));
    }

    @Test
    void u22_aKilledPeerFailsWhatWaitsForItAndNothingElse() {
        Pair bystander = connect();
        try (ChildJvm child = ChildJvm.of(Peer.class)
                .option("-Xint")
                .setting("UCX_NET_DEVICES", "rxe2:1")
                .start()) {
            WorkerAddress address = WorkerAddress.of(HexFormat.of().parseHex(child.expect("address ")));
            Endpoint doomed = hosts.near.connect(address);
            Request send = doomed.sendSync(pattern(1, LONG), 1);
            hosts.succeed(doomed.flush());
            assertThat(doomed.lanes()).containsExactly("rc_verbs");
            child.kill();
            assertThat(hosts.outcome(send)).isEqualTo(Status.CONNECTION_RESET);
        }
        hosts.assertCarries(bystander);
    }

    @Test
    void aLowLockedMemoryLimitIsReportedAndTheRestWorks() {
        hosts = open(TwoHosts.SETTINGS);
        try (ChildJvm child = ChildJvm.of(Peer.class)
                .option("-Xint")
                .setting("UCX_NET_DEVICES", "lo,rxe2:1")
                .through("prlimit", "--memlock=1048576", "setpriv", "--bounding-set=-ipc_lock")
                .start()) {
            assertThat(child.expect("rxe2:1 ")).contains("may lock 1048576 bytes", "ulimit -l");
            Endpoint endpoint =
                    hosts.near.connect(WorkerAddress.of(HexFormat.of().parseHex(child.expect("address "))));
            hosts.succeed(endpoint.flush());
            assertThat(endpoint.lanes()).containsExactly("tcp");
        }
    }

    /** Lists its devices and its address, and makes progress until it is killed. */
    static final class Peer {
        private Peer() {}

        public static void main(String[] arguments) {
            try (Context context = Context.open(Config.fromEnvironment().with("UCX_TLS", "rc_verbs,tcp"));
                    Worker worker = context.newWorker()) {
                for (Device device : context.devices()) {
                    System.out.println(device.name() + " " + device.problem().orElse("usable"));
                }
                System.out.println("address " + worker.address());
                worker.await(() -> false, Duration.ofMinutes(5));
            }
        }
    }
}
