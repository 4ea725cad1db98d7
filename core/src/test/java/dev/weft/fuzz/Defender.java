package dev.weft.fuzz;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.CountedEngines;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.worker.DefaultContext;
import dev.weft.testing.memory.SwallowedExceptions;
import dev.weft.testing.memory.World;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A worker that a fuzzer tries to get into. It notes whatever reaches its user. */
final class Defender implements AutoCloseable {
    static final Config UNSECURED = Config.defaults().with("UCX_LOG_LEVEL", "error");
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private static final long TIMEOUT_NANOS = Settings.of(UNSECURED).get(Keys.CONNECT_TIMEOUT);
    /** Longer than a simulated helper thread takes. */
    private static final long STEP_NANOS = 250_000;

    private static final int QUIET_ROUNDS = 3;
    private static final int MOST_ROUNDS = 10_000;

    final Worker worker;
    final List<ConnectionRequest> requests = new ArrayList<>();

    private final SwallowedExceptions swallowed = new SwallowedExceptions();
    private final CountedEngines engines = new CountedEngines(Claimant.SECRET);
    private final World world;
    private final Context context;
    private boolean hasHadMessage;

    /** How it is secured. Only engines from code can be counted, and only the setting has its own messages. */
    enum Defence {
        NONE,
        SETTING,
        ENGINES
    }

    Defender(World world, Fabric.Factory fabrics, Defence defence) {
        this.world = world;
        Config config = switch (defence) {
            case NONE -> UNSECURED;
            case SETTING -> UNSECURED.with("WEFT_SECRET", Claimant.SECRET);
            case ENGINES -> engines.secure(UNSECURED);
        };
        context = DefaultContext.open(config, fabrics);
        worker = context.newWorker();
        worker.onActiveMessage(0, _ -> hasHadMessage = true);
    }

    InetSocketAddress listen() {
        return worker.listen(ANY_PORT, requests::add).address();
    }

    /** Makes progress in turn with a peer, which tells whether it has done anything, until both are idle. */
    void settle(BooleanSupplier peer) {
        for (int rounds = 0, quiet = 0; quiet < QUIET_ROUNDS; rounds++) {
            Check.that(rounds < MOST_ROUNDS, "the worker comes to rest");
            boolean moved = peer.getAsBoolean();
            world.advanceTo(world.now() + STEP_NANOS);
            quiet = worker.progress() > 0 || moved ? 0 : quiet + 1;
        }
    }

    void passDeadline() {
        world.advanceTo(world.now() + TIMEOUT_NANOS);
    }

    void checkNothingGotIn(int ownEndpoints) {
        Map<String, Long> counts = worker.statistics();
        Check.that(requests.isEmpty() && !hasHadMessage, "no callback comes before authentication");
        Check.that(worker.claim(0, Worker.MASK_ANY) == null, "no message comes before authentication");
        Check.that(counts.get("endpoints") <= ownEndpoints, "no endpoint comes before authentication");
        Check.that(counts.get("heldBytes") == 0, "nothing is held for a stranger");
    }

    void checkEnginesReleased() {
        Check.that(engines.areAllReleased(), "each engine is released once");
    }

    @Override
    public void close() {
        try (swallowed) {
            context.close();
            swallowed.assertNone();
        }
        checkEnginesReleased();
        Check.that(world.violations().isEmpty(), "sockets and lanes are used by their rules");
    }
}
