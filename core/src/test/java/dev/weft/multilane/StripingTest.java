package dev.weft.multilane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.World;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A server that stripes to its client, in a simulated world. */
class StripingTest {
    private static final Config CONFIG = Config.defaults().with("WEFT_PEER_TIMEOUT", "30ms");
    private static final long STEP_NANOS = 20_000;
    private static final int LENGTH = 1000;

    private final List<Worker> running = new ArrayList<>();
    private World world;
    private Context near;
    private Context far;
    private Worker client;
    private Worker server;
    private Endpoint toServer;
    private Endpoint toClient;

    private void connect(long seed, Conditions conditions, Config clientConfig) {
        if (world != null) {
            close();
        }
        world = World.virtual(seed, conditions);
        world.allowStriping();
        world.losses.keepSurvivable();
        near = DefaultContext.open(clientConfig, world.newNode());
        far = DefaultContext.open(CONFIG, world.newNode());
        client = near.newWorker();
        server = far.newWorker();
        running.addAll(List.of(client, server));
        toServer = client.connect(server.listen(RelayedPair.ANY_PORT, request -> toClient = server.accept(request))
                .address());
        until(() -> toClient != null);
    }

    @AfterEach
    void close() {
        near.close();
        far.close();
        running.clear();
        toClient = null;
    }

    @Test
    void aSendThatSucceedsOnADismissedLaneArrivesWithoutItsSendersProgress() {
        int onDismissedLane = 0;
        for (long seed = 0; seed < 20; seed++) {
            connect(seed, delayed(0), CONFIG);
            while (sentOnSecondLane() < 50 * LENGTH) {
                transfer(20 * LENGTH, 0);
            }
            until(toClient.flush()::isDone);
            idle(10);
            running.remove(server);
            idle(100);

            long before = sentOnSecondLane();
            Request send = toClient.send(MemorySegment.ofArray(new byte[LENGTH]), 1);
            if (send.isDone() && sentOnSecondLane() > before + LENGTH) {
                onDismissedLane++;
                until(client.receive(MemorySegment.ofArray(new byte[LENGTH]), 1)::isDone);
            }

            running.add(server);
            until(() -> toServer.lanes().size() == 1 && toClient.lanes().size() == 1);
            assertThat(toServer.statistics()).containsEntry("lanesLost", 0L);
        }
        assertThat(onDismissedLane).isPositive();
    }

    @Test
    void aSendersOwnPausesAreNotTakenForSilentLanes() {
        connect(1, delayed(0), CONFIG);
        while (sentOnSecondLane() < 50 * LENGTH) {
            transfer(20 * LENGTH, 0);
        }

        for (int round = 0; round < 10; round++) {
            idle(5);
            Request send = toClient.send(MemorySegment.ofArray(new byte[LENGTH]), 0);
            server.progress();
            running.remove(server);
            idle(10);
            running.add(server);
            until(client.receive(MemorySegment.ofArray(new byte[LENGTH]), 0)::isDone);
            until(send::isDone);
        }

        assertThat(toClient.statistics()).containsEntry("lanesJoined", 1L).containsEntry("bytesResent", 0L);
    }

    private static Conditions delayed(double laneFailureChance) {
        return new Conditions(Conditions.PLAIN.shape(), Conditions.Medium.TCP, 100_000, 0, 0, laneFailureChance);
    }

    @Test
    void earlyFramesForWhichThereIsNoRoomAreSentAgain() {
        for (long seed = 0; seed < 100; seed++) {

            connect(seed, delayed(0.01), CONFIG.with("WEFT_RECEIVE_BUDGET", "64k"));
            world.overstateWindows();
            for (int round = 0; round < 8; round++) {
                transfer(300 * LENGTH, seed + round);
            }
            assertThat(toServer.statistics().get("lanesJoined")).isPositive();
        }
    }

    private void transfer(int length, long seed) {
        byte[] sent = new byte[length];
        byte[] received = new byte[length];
        new SplittableRandom(seed).nextBytes(sent);
        toClient.send(MemorySegment.ofArray(sent), 0);
        until(client.receive(MemorySegment.ofArray(received), 0)::isDone);
        assertThat(Arrays.mismatch(sent, received))
                .as("seed %d: %s", seed, toServer.status())
                .isEqualTo(-1);
    }

    private void idle(long millis) {
        long end = world.now() + TimeUnit.MILLISECONDS.toNanos(millis);
        until(() -> world.now() > end);
    }

    private long sentOnSecondLane() {
        return toClient.statistics().getOrDefault("lane1BytesSent", 0L);
    }

    private void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (world.now() > 2_000_000_000L) {
                throw new AssertionError("waited in vain: " + toServer.statistics());
            }
            running.forEach(Worker::progress);
            world.advanceTo(world.now() + STEP_NANOS);
        }
    }
}
