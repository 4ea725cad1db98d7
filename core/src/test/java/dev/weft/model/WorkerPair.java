package dev.weft.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.Node;
import dev.weft.testing.memory.World;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Two connected workers on a virtual clock, in conditions that a seed picks. */
final class WorkerPair implements AutoCloseable {
    final Context senderContext;
    final Context receiverContext;
    final Worker sender;
    final Worker receiver;
    final Endpoint out;
    final Endpoint back;

    private final World world;
    private final List<Node> nodes;

    WorkerPair(long seed) {
        world = World.virtual(seed, Conditions.random(new SplittableRandom(seed)));
        nodes = List.of(world.newNode(), world.newNode());
        senderContext = DefaultContext.open(Config.defaults(), nodes.get(0));
        receiverContext = DefaultContext.open(Config.defaults(), nodes.get(1));
        sender = senderContext.newWorker();
        receiver = receiverContext.newWorker();
        out = sender.connect(receiver.address());
        back = receiver.connect(sender.address());
        settle();
    }

    /** Runs until nothing is under way any more. */
    void settle() {
        long horizon = world.now() + Duration.ofSeconds(1).toNanos();
        while (world.now() < horizon) {
            if (sender.progress() + receiver.progress() == 0 && sender.arm() && receiver.arm()) {
                long next = Math.min(nodes.get(0).wakeTime(), nodes.get(1).wakeTime());
                if (next > horizon) {
                    return;
                }
                world.advanceTo(next);
            }
        }
    }

    @Override
    public void close() {
        senderContext.close();
        receiverContext.close();
        assertThat(world.violations()).isEmpty();
    }
}
