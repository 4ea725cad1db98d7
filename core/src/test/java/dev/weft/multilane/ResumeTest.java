package dev.weft.multilane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.config.CapturedLog;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest {
    private static final String SECRET = "0123456789abcdefghijklmnopqrstuv";
    private static final int LONGEST = 300_000;
    private static final int[] LENGTHS = {0, 8, 100, 5000, 70_000, LONGEST};

    private final Arena arena = Arena.ofConfined();

    @AfterEach
    void free() {
        arena.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", SECRET})
    @Tag("extended")
    void everyKindOfOperationHappensOnceAndInOrderThroughAThousandCuts(String secret) throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("WEFT_SECRET", secret))) {
            List<Direction> directions = List.of(
                    new Direction(pair, pair.near, pair.far, pair.server, pair.serverContext),
                    new Direction(pair, pair.far, pair.near, pair.client, pair.clientContext));
            pair.relay.cutWithin(400_000);
            SplittableRandom random = new SplittableRandom(1);
            while (pair.relay.cuts() < 1000) {
                directions.forEach(direction -> direction.start(random));
                directions.forEach(Direction::check);
            }

            assertThat(pair.disconnects).isEmpty();
            assertThat(pair.requests).hasSize(1);
            assertThat(pair.near.statistics().get("resumes")).isGreaterThan(500);
            pair.succeed(pair.near.close());
        }
    }

    /** One round of operations of every kind from one end, each with its own bytes. */
    private final class Direction {
        private final RelayedPair pair;
        private final Endpoint from;
        private final Endpoint to;
        private final Worker receiver;
        private final MemorySegment source = arena.allocate(LONGEST);
        private final MemorySegment tagged = arena.allocate(LONGEST);
        private final MemorySegment streamed = arena.allocate(LONGEST);
        private final MemorySegment fetched = arena.allocate(LONGEST);
        private final MemorySegment exposed = arena.allocate(Long.BYTES + LONGEST, Long.BYTES);
        private final RemoteRegion remote;
        private final List<Long> handled = new ArrayList<>();
        private final List<Request> requests = new ArrayList<>();
        private Request receive;
        private Request added;
        private int length;
        private long round;

        Direction(RelayedPair pair, Endpoint from, Endpoint to, Worker receiver, Context context) {
            this.pair = pair;
            this.from = from;
            this.to = to;
            this.receiver = receiver;
            remote = from.remoteRegion(context.register(exposed, Access.ALL).key());
            receiver.onActiveMessage(1, message -> handled.add(message.header().get(ValueLayout.JAVA_LONG, 0)));
        }

        void start(SplittableRandom random) {
            length = LENGTHS[random.nextInt(LENGTHS.length)];
            MemorySegment data = source.asSlice(0, length);
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            data.copyFrom(MemorySegment.ofArray(bytes));
            receive = receiver.receive(tagged, 0, 0);
            requests.add(receive);
            requests.add(from.send(data, round));
            requests.add(from.sendActive(1, MemorySegment.ofArray(new long[] {round}), MemorySegment.NULL));
            requests.add(from.stream().send(data));
            requests.add(to.stream().receiveFully(streamed.asSlice(0, length)));
            requests.add(remote.put(data, Long.BYTES));
            from.fence();
            requests.add(remote.get(fetched.asSlice(0, length), Long.BYTES));
            added = remote.fetch(Atomic.ADD_64, 0, 1);
            requests.add(added);
            requests.add(from.flush());
        }

        void check() {
            requests.forEach(pair::succeed);
            requests.clear();
            for (MemorySegment copy : List.of(tagged, streamed, fetched, exposed.asSlice(Long.BYTES))) {
                assertThat(copy.asSlice(0, length).mismatch(source.asSlice(0, length)))
                        .isEqualTo(-1);
            }
            assertThat(List.of(receive.tag(), receive.length())).containsExactly(round, (long) length);
            assertThat(handled).containsExactly(round);
            assertThat(added.value()).isEqualTo(round);
            handled.clear();
            round++;
        }
    }

    @Test
    void aMillionFetchAddsSeeEachValueOnce() throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING)) {
            MemorySegment counter = arena.allocate(Long.BYTES, Long.BYTES);
            RemoteRegion remote = pair.near.remoteRegion(
                    pair.serverContext.register(counter, Access.ALL).key());
            pair.relay.cutWithin(150_000);
            ArrayDeque<Request> window = new ArrayDeque<>();
            for (long issued = 0, seen = 0; seen < 1_000_000; seen++) {
                for (; issued < 1_000_000 && window.size() < 1000; issued++) {
                    window.add(remote.fetch(Atomic.ADD_64, 0, 1));
                }
                Request oldest = window.remove();
                pair.until(oldest::isDone);
                if (!oldest.status().isOk() || oldest.value() != seen) {
                    throw new AssertionError("fetch-add " + seen + " gave " + oldest.value() + ": " + oldest.status());
                }
            }

            assertThat(counter.get(ValueLayout.JAVA_LONG, 0)).isEqualTo(1_000_000);
            assertThat(pair.relay.cuts()).isGreaterThan(1000);
        }
    }

    @Test
    void aConnectionThatGoesSilentIsReplacedEvenIfOnlyTheServerSends() throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("WEFT_PEER_TIMEOUT", "1s"))) {
            pair.relay.silenceAll();
            pair.far.send(arena.allocate(8), 7);

            pair.succeed(pair.client.receive(arena.allocate(8), 7));
            pair.until(() -> pair.near.lanes().size() == 1 && pair.far.lanes().size() == 1);
        }
    }

    @Test
    void bothEndsFailOnceTheTimeoutHasPassedAndSayWhy() throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("WEFT_RESUME_TIMEOUT", "100ms"))) {
            pair.relay.refuse(true);
            pair.relay.cutAll();
            pair.near.send(arena.allocate(8), 1);
            Request flush = pair.near.flush();

            pair.until(() -> pair.disconnects.size() == 2);
            assertThat(flush.status()).isEqualTo(Status.CONNECTION_RESET);
            assertThat(pair.disconnects).allMatch(status -> status.detail().contains("WEFT_RESUME_TIMEOUT"));
            assertThat(pair.client.statistics()).containsEntry("heldBytes", 0L).containsEntry("buffersInUse", 0L);
        }
    }

    @Test
    void aLossAndItsResumeCanBeSeen(@TempDir Path folder) throws IOException {
        try (CapturedLog log = new CapturedLog();
                Recording recording = new Recording();
                RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("UCX_LOG_LEVEL", "info"))) {
            recording.start();
            pair.relay.refuse(true);
            pair.relay.cutAll();
            pair.near.send(arena.allocate(100), 1);
            pair.until(() -> pair.near.lanes().isEmpty());
            pair.relay.refuse(false);
            pair.succeed(pair.near.flush());
            recording.dump(folder.resolve("lanes.jfr"));

            assertThat(pair.near.lanes()).containsExactly("tcp");
            assertThat(pair.near.statistics()).containsEntry("lanesLost", 1L).containsEntry("resumes", 1L);
            assertThat(pair.near.statistics().get("lane0BytesSent")).isGreaterThan(100);
            List<String> events = RecordingFile.readAllEvents(folder.resolve("lanes.jfr")).stream()
                    .filter(event -> event.getEventType().getName().equals("dev.weft.LaneChange"))
                    .map(event -> event.getString("change"))
                    .toList();
            for (List<String> lines : List.of(log.messages(), events)) {
                assertThat(lines)
                        .anyMatch(line -> line.contains("has lost lane 0 (tcp to 127.0.0.1)"))
                        .anyMatch(line -> line.contains("has resumed on lane 1"));
            }
        }
    }

    @Test
    void otherReplicasBehindALoadBalancerAreNotTakenForARestart() throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING);
                ChildJvm replicas = ChildJvm.of(Replicas.class).start()) {
            List<InetSocketAddress> others = new ArrayList<>();
            while (others.size() < 2) {
                others.add(new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), Integer.parseInt(replicas.expect("port "))));
            }
            pair.relay.cutAll();
            for (int turn = 0; turn < 12; turn++) {
                int before = pair.relay.connections();
                pair.relay.leadTo(others.get(turn / 6));
                pair.until(() -> pair.relay.connections() > before);
            }
            pair.relay.leadTo(pair.listener);

            pair.near.send(arena.allocate(8), 1);
            pair.succeed(pair.near.flush());
        }
    }

    /** Two servers in a process of their own, since a listener passes a lane to any worker of its process. */
    static final class Replicas {
        public static void main(String[] arguments) {
            Context context = Context.open(RelayedPair.RESUMING);
            List<Worker> workers = List.of(context.newWorker(), context.newWorker());
            for (Worker worker : workers) {
                IO.println("port "
                        + worker.listen(RelayedPair.ANY_PORT, ConnectionRequest::reject)
                                .address()
                                .getPort());
            }
            while (true) {
                workers.forEach(worker -> worker.awaitProgress(Duration.ofMillis(1)));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowLinkOrAPausedPeerCostsNoLane(boolean paused) throws IOException {
        // A tick is then 10 ms.
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("WEFT_PEER_TIMEOUT", "300ms"))) {
            MemorySegment sent = arena.allocate(2 << 20).fill((byte) 7);
            MemorySegment received = arena.allocate(sent.byteSize());
            Request receive = pair.server.receive(received, 1);
            pair.near.send(sent, 1);
            if (paused) {
                pair.running.remove(pair.server);
                pair.until(() -> pair.relay.connections() > 2);
                pair.running.add(pair.server);
            } else {
                pair.relay.pace(Duration.ofMillis(90));
            }

            pair.succeed(receive);
            pair.relay.pace(Duration.ZERO);
            pair.until(() -> pair.near.lanes().size() == 1 && pair.far.lanes().size() == 1);

            assertThat(received.mismatch(sent)).isEqualTo(-1);
            assertThat(pair.near.statistics()).containsEntry("resumes", 0L);
        }
    }

    @Test
    void aRestartedServerIsNotTakenForTheOldOne() throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING);
                Context restarted = Context.open(RelayedPair.RESUMING)) {
            Worker worker = restarted.newWorker();
            pair.running.add(worker);
            pair.relay.leadTo(
                    worker.listen(RelayedPair.ANY_PORT, pair.requests::add).address());
            pair.relay.cutAll();
            pair.running.removeAll(List.of(pair.server, pair.listening));
            pair.serverContext.close();

            pair.until(() -> !pair.near.status().isOk());
            assertThat(pair.near.status().detail()).contains("restarted");
            assertThat(pair.requests).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAbortOrAClosedWorkerIsNotWaitedOut(boolean closesWorker) throws IOException {
        try (RelayedPair pair = new RelayedPair(RelayedPair.RESUMING.with("WEFT_RESUME_TIMEOUT", "inf"))) {
            if (closesWorker) {
                pair.running.remove(pair.client);
                pair.client.close();
            } else {
                pair.near.abort();
            }

            pair.until(() -> !pair.far.status().isOk());
            assertThat(pair.far.status()).isEqualTo(Status.CONNECTION_RESET);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itResumesOnlyIfBothEndsAsk(boolean serverAsks) throws IOException {
        EndpointOptions asking = EndpointOptions.DEFAULT.withResumeTimeout(Duration.ofMinutes(1));
        try (RelayedPair pair = new RelayedPair(
                RelayedPair.RESUMING.with("WEFT_RESUME_TIMEOUT", "0"),
                asking,
                serverAsks ? asking : EndpointOptions.DEFAULT)) {
            pair.relay.cutAll();
            pair.near.send(arena.allocate(8), 1);
            Request flush = pair.near.flush();

            pair.until(flush::isDone);
            assertThat(flush.status().isOk()).isEqualTo(serverAsks);
        }
    }
}
