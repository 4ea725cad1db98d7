package dev.weft.internal.transport.verbs;

import static dev.weft.internal.transport.verbs.TwoHosts.assertSame;
import static dev.weft.internal.transport.verbs.TwoHosts.filled;
import static dev.weft.internal.transport.verbs.TwoHosts.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.internal.transport.verbs.TwoHosts.Pair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the RDMA transport adds to the contract of all transports, on a simulated device and on a real one. */
abstract class DeviceConformance {
    static final int LONG = 300_001;

    /** The offset of the device's remote key in a packed key with one domain. */
    private static final int DEVICE_KEY_OFFSET = 10;

    TwoHosts hosts;

    abstract TwoHosts open(Config settings);

    /** Drops, or stops dropping, all RDMA packets between the hosts. */
    abstract void block(boolean blocked);

    Pair connect() {
        hosts = open(TwoHosts.SETTINGS);
        Pair pair = hosts.connect(false);
        assertThat(pair.near().lanes()).containsExactly("rc_verbs");
        return pair;
    }

    @AfterEach
    void closeHosts() {
        block(false);
        hosts.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void isPreferredToTcp(boolean byListener) {
        hosts = open(TwoHosts.SETTINGS);
        Pair pair = hosts.connect(byListener);
        assertThat(List.of(pair.near().lanes(), pair.far().lanes())).containsOnly(List.of("rc_verbs"));
        hosts.assertCarries(pair);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fallsBackToTcpWhenItsPacketsDoNotArrive(boolean byListener) {
        hosts = open(TwoHosts.SETTINGS.with("WEFT_RDMA_PROBE_TIMEOUT", "200ms"));
        block(true);
        Pair pair = hosts.connect(byListener);
        assertThat(List.of(pair.near().lanes(), pair.far().lanes())).containsOnly(List.of("tcp"));
        assertThat(pair.near().rejectedLanes().toString()).contains("rc_verbs", "does not reach the peer's device");
        hosts.assertCarries(pair);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResumingSessionFailsOverToTcpAndComesBack(boolean byListener) {
        hosts = open(TwoHosts.SETTINGS
                .with("WEFT_RESUME_TIMEOUT", "60s")
                .with("WEFT_PEER_TIMEOUT", "3s")
                .with("WEFT_RDMA_PROBE_TIMEOUT", "500ms"));
        Pair pair = hosts.connect(byListener);
        RemoteRegion word = pair.near()
                .remoteRegion(hosts.farContext.allocate(8, Access.ATOMIC).key());
        AtomicLong expected = new AtomicLong();

        for (String lane : List.of("rc_verbs", "tcp", "rc_verbs")) {
            MemorySegment source =
                    filled(hosts.farContext, expected.get(), LONG).memory();
            MemorySegment buffer = pattern(-1, LONG);
            Request[] underWay = {pair.far().send(source, 7), hosts.near.receive(buffer, 7)};
            hosts.near.progress();
            block(lane.equals("tcp"));
            hosts.until(() -> {
                Request added = word.fetch(Atomic.ADD_64, 0, 1);
                hosts.succeed(added);
                assertThat(added.value()).isEqualTo(expected.getAndIncrement());
                return pair.near().lanes().equals(List.of(lane))
                        && pair.far().lanes().equals(List.of(lane));
            });
            hosts.succeed(underWay);
            assertSame(buffer, source);
        }
        hosts.succeed(pair.near().close());
    }

    @Test
    void putsAndGetsNeedNoProgressByTheOwner() {
        Pair pair = connect();
        Region target = hosts.farContext.allocate(LONG, Access.ALL);
        RemoteRegion remote = pair.near().remoteRegion(target.key());
        hosts.farRuns = false;
        for (MemorySegment local :
                List.of(pattern(1, LONG), filled(hosts.nearContext, 2, LONG).memory())) {
            hosts.succeed(remote.put(local, 0), pair.near().flush());
            assertSame(target.memory(), local);
            local.fill((byte) 0);
            hosts.succeed(remote.get(local, 0));
            assertSame(local, target.memory());
        }
    }

    @Test
    void allLongAtomicsNeedNoProgressByAnOwnerThatLeavesThemToItsDevice() {
        hosts = open(TwoHosts.SETTINGS.with("UCX_ATOMIC_MODE", "device"));
        Pair pair = hosts.connect(false);
        Region target = hosts.farContext.allocate(8, Access.ATOMIC);
        RemoteRegion word = pair.near().remoteRegion(target.key());
        hosts.farRuns = false;
        List<Request> steps = List.of(
                word.update(Atomic.ADD_64, 0, 0xF0),
                word.fetch(Atomic.ADD_64, 0, 1),
                word.fetch(Atomic.OR_64, 0, 0x100),
                word.fetch(Atomic.AND_64, 0, 0x10F),
                word.fetch(Atomic.XOR_64, 0, 3),
                word.fetch(Atomic.OR_64, 0, 2),
                word.fetch(Atomic.SWAP_64, 0, -1),
                word.compareAndSwap64(0, 5, 6),
                word.compareAndSwap64(0, -1, 7));
        hosts.succeed(pair.near().flush());
        assertThat(steps).extracting(Request::status).containsOnly(Status.OK);
        assertThat(steps)
                .extracting(Request::value)
                .containsExactly(0L, 0xF0L, 0xF1L, 0x1F1L, 0x101L, 0x102L, 0x102L, -1L, -1L);
        assertThat(target.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(7);
    }

    @Test
    void atomicsAreServedByTheOwnerSoThatTheyAreAtomicTowardsOtherTransports() {
        Pair pair = connect();
        Region target = hosts.farContext.allocate(16, Access.ALL);
        RemoteRegion remote = pair.near().remoteRegion(target.key());
        hosts.farRuns = false;
        Request add = remote.fetch(Atomic.ADD_64, 0, 1);
        // The device keeps the order, so it would have done the atomic before this.
        hosts.succeed(remote.get(pattern(1, 8), 8));
        assertThat(target.memory().get(ValueLayout.JAVA_LONG, 0)).isZero();
        hosts.farRuns = true;
        hosts.succeed(add);
        assertThat(target.memory().get(ValueLayout.JAVA_LONG, 0)).isOne();
    }

    @Test
    void r1_aMessageFromARegionIsReadByTheDeviceAndCountsOnceItsSenderConfirms() {
        Pair pair = connect();
        MemorySegment source = filled(hosts.farContext, 1, LONG).memory().asSlice(1);
        MemorySegment inRegion = filled(hosts.nearContext, 2, LONG).memory().asSlice(0, LONG - 1);
        for (MemorySegment buffer : List.of(inRegion, pattern(3, LONG - 1))) {
            Request send = pair.far().send(source, 7);
            hosts.until(() -> hosts.near.probe(7, -1, hosts.near.newRequest()));
            hosts.farRuns = false;
            long read = hosts.near.statistics().get("bytesReceived") + buffer.byteSize();
            Request receive = hosts.near.receive(buffer, 7);
            hosts.until(() -> hosts.near.statistics().get("bytesReceived") == read);
            assertSame(buffer, source);
            assertThat(List.of(send, receive)).noneMatch(Request::isDone);
            hosts.farRuns = true;
            hosts.succeed(send);
            hosts.succeed(receive);
        }
    }

    @Test
    void u4_aShortBufferReadsOnlyTheStartOfAMessageFromARegion() {
        Pair pair = connect();
        MemorySegment source = filled(hosts.nearContext, 1, LONG).memory();
        MemorySegment buffer = pattern(2, 20_000);
        Request send = pair.near().send(source, 7);
        Request receive = hosts.far.receive(buffer, 7);
        assertThat(hosts.outcome(receive)).isEqualTo(Status.TRUNCATED);
        assertThat(receive.overflow()).isEqualTo(LONG - 20_000);
        assertSame(buffer, source.asSlice(0, 20_000));
        hosts.succeed(send);
    }

    @Test
    void b18_aWrongKeyTouchesNothingAndFailsOnlyItsEndpoint() {
        Pair victim = connect();
        Pair bystander = hosts.connect(false);
        Region target = filled(hosts.farContext, 1, 64);
        byte[] key = target.key();
        key[DEVICE_KEY_OFFSET + 2] ^= 0x40;
        victim.near().remoteRegion(key).put(pattern(2, 64), 0);
        assertThat(hosts.outcome(victim.near().flush())).isEqualTo(Status.REGION_CLOSED);
        hosts.until(() -> victim.far().status().code() < 0);
        assertSame(target.memory(), pattern(1, 64));
        hosts.assertCarries(bystander);
    }

    @Test
    void eachKindOfAccessToAClosedRegionFailsAlone() {
        hosts = open(TwoHosts.SETTINGS.with("UCX_ATOMIC_MODE", "device"));
        Pair pair = hosts.connect(false);
        MemorySegment pinned = filled(hosts.nearContext, 2, LONG).memory();
        List<Function<RemoteRegion, Request>> accesses = List.of(
                remote -> remote.get(pattern(1, LONG), 0),
                remote -> remote.get(pinned, 0),
                remote -> remote.put(pinned, 0),
                remote -> remote.fetch(Atomic.ADD_64, 0, 1),
                remote -> remote.fetch(Atomic.XOR_64, 0, 1),
                remote -> {
                    remote.put(pattern(1, LONG), 0);
                    return pair.near().flush();
                },
                remote -> {
                    remote.putWithData(pattern(1, 8), 0, 5);
                    return pair.near().flush();
                });
        for (Function<RemoteRegion, Request> access : accesses) {
            RemoteRegion remote = closedRegion(pair.near());
            assertThat(hosts.outcome(access.apply(remote))).isEqualTo(Status.REGION_CLOSED);
            assertThat(hosts.outcome(access.apply(remote))).isEqualTo(Status.REGION_CLOSED);
            hosts.assertCarries(pair);
            hosts.succeed(pair.near().flush());
        }
        assertThat(pair.near().lanes()).containsExactly("rc_verbs");
    }

    RemoteRegion closedRegion(Endpoint near) {
        try (Region region = hosts.farContext.allocate(LONG, Access.ALL)) {
            return near.remoteRegion(region.key());
        }
    }

    @Test
    void aRefusalIsReportedWithoutProgressByTheOwner() {
        Pair pair = connect();
        RemoteRegion remote = closedRegion(pair.near());
        hosts.farRuns = false;
        assertThat(hosts.outcome(remote.get(pattern(1, 8), 0))).isEqualTo(Status.REGION_CLOSED);
        hosts.farRuns = true;
        hosts.assertCarries(pair);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void whatIsUnderWayAroundARefusalArrivesOnceAndInOrder(long seed) {
        Pair pair = connect();
        Random random = new Random(seed);
        int count = 300;
        Region open = hosts.farContext.allocate(8L * count, Access.ALL);
        RemoteRegion target = pair.near().remoteRegion(open.key());
        MemorySegment words = pattern(seed, 8 * count);
        List<Request> requests = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            for (Endpoint sender : List.of(pair.near(), pair.far())) {
                MemorySegment message =
                        pattern(random.nextLong(), 1 + random.nextInt(random.nextBoolean() ? 90 : 20_000));
                MemorySegment buffer = pattern(0, (int) message.byteSize());
                requests.add((sender == pair.near() ? hosts.far : hosts.near).receive(buffer, 1));
                requests.add(sender.send(message, 1));
                checks.add(() -> assertSame(buffer, message));
            }
            requests.add(target.put(words.asSlice(8L * index, 8), 8L * index));
            if (index % 60 == 30) {
                closedRegion(pair.near()).put(pattern(1, 8), 0);
            }
            for (int turn = random.nextInt(4); turn > 0; turn--) {
                (random.nextBoolean() ? hosts.near : hosts.far).progress();
            }
        }

        assertThat(hosts.outcome(pair.near().flush())).isEqualTo(Status.REGION_CLOSED);
        hosts.succeed(requests.toArray(Request[]::new));
        checks.forEach(Runnable::run);
        assertSame(open.memory(), words);
        hosts.assertCarries(pair);
    }

    @Test
    void aMessageWhoseRegionIsClosedFailsAtBothEnds() {
        Pair pair = connect();
        try (Arena arena = Arena.ofConfined()) {
            Region source = hosts.nearContext.registerUnsafe(arena.allocate(LONG), Access.READ);
            Request send = pair.near().send(source.memory(), 7);
            hosts.until(() -> hosts.far.probe(7, -1, hosts.far.newRequest()));
            source.close();

            assertThat(hosts.outcome(hosts.far.receive(pattern(2, LONG), 7))).isEqualTo(Status.REGION_CLOSED);
            assertThat(hosts.outcome(send)).isEqualTo(Status.REGION_CLOSED);
        }
        hosts.assertCarries(pair);
    }

    @Test
    void b17_anAbortHandsARegionBackOnlyWhenTheDeviceHasLetGo() {
        Pair pair = connect();
        Pair bystander = hosts.connect(false);
        RemoteRegion remote =
                pair.near().remoteRegion(filled(hosts.farContext, 1, LONG).key());
        MemorySegment buffer = filled(hosts.nearContext, 2, LONG).memory();
        block(true);
        Request get = remote.get(buffer, 0);
        hosts.near.progress();
        pair.near().abort();
        assertThat(get.status()).isEqualTo(Status.CANCELLED);
        block(false);
        hosts.assertCarries(bystander);
        assertSame(buffer, pattern(2, LONG));
    }

    @Test
    void aMessageWhoseSendWasAbortedIsNotReadFromItsReusedBuffer() {
        Pair pair = connect();
        MemorySegment source = filled(hosts.nearContext, 1, LONG).memory();
        Request send = pair.near().send(source, 7);
        hosts.until(() -> hosts.far.probe(7, -1, hosts.far.newRequest()));
        pair.near().abort();
        assertThat(send.status()).isEqualTo(Status.CANCELLED);
        assertThat(hosts.outcome(hosts.far.receive(pattern(2, LONG), 7))).isNotEqualTo(Status.OK);
    }
}
