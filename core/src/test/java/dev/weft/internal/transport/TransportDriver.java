package dev.weft.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.security.Security;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Drives one transport of one fabric, as a worker would. */
public final class TransportDriver implements AutoCloseable {
    public static final long PATIENCE_NANOS = Duration.ofSeconds(40).toNanos();

    public final long uuid;
    public final Transport transport;
    public final List<LaneProbe> accepted = new ArrayList<>();

    /** Counts progress calls. */
    long round;

    boolean progressing;
    private final Fabric fabric;
    private boolean closed;

    public TransportDriver(Fabric.Factory factory, String transportName) {
        this(factory, transportName, null);
    }

    /** Takes what its sockets must use, or null. */
    public TransportDriver(Fabric.Factory factory, String transportName, Security security) {
        uuid = factory.newSeed();
        fabric = factory.open(new Fabric.Host(uuid, lane -> accepted.add(new LaneProbe(this, lane)), security));
        transport = fabric.transports().stream()
                .filter(candidate -> candidate.name().equals(transportName))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + transportName + ": " + fabric.unavailable()));
    }

    /** Progresses the drivers until the condition holds. */
    public static void await(BooleanSupplier condition, TransportDriver... drivers) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - start).as("time spent waiting").isLessThan(PATIENCE_NANOS);
            for (TransportDriver driver : drivers) {
                driver.progress();
            }
        }
    }

    public PeerAddress asPeer() {
        return new PeerAddress(uuid, true, transport.addresses());
    }

    public LaneProbe connect(PeerAddress peer) {
        return new LaneProbe(this, transport.routes(peer).getFirst().connect());
    }

    /** Connects, and passes one frame so that the other end is sure to be accepted. Returns both ends, with no frames. */
    public LaneProbe.Pair connect(TransportDriver other) {
        int known = other.accepted.size();
        LaneProbe near = connect(other.asPeer());
        await(() -> near.offer(1, new byte[1]), this, other);
        await(
                () -> other.accepted.size() > known
                        && !other.accepted.get(known).frames.isEmpty(),
                this,
                other);
        LaneProbe far = other.accepted.get(known);
        far.frames.clear();
        near.lane.configureForWeftPeer(far.lane.frameLimit(), false);
        far.lane.configureForWeftPeer(near.lane.frameLimit(), false);
        return new LaneProbe.Pair(near, far);
    }

    public int progress() {
        if (closed) {
            return 0;
        }
        round++;
        progressing = true;
        try {
            return transport.progress() + fabric.loop().poll() + transport.drain();
        } finally {
            progressing = false;
        }
    }

    public boolean arm() {
        return transport.arm() && fabric.loop().arm();
    }

    /** Progresses until it may sleep. */
    public void settle() {
        await(() -> progress() == 0 && arm());
    }

    /** Sleeps after {@link #settle()}, and fails unless something wakes it. */
    public void sleep() {
        long start = System.nanoTime();
        fabric.loop().sleep(PATIENCE_NANOS);
        assertThat(System.nanoTime() - start).as("time asleep").isLessThan(PATIENCE_NANOS);
    }

    /** Waits for a condition without ever spinning. */
    public void sleepUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (progress() == 0 && arm()) {
                sleep();
            }
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            fabric.transports().forEach(Transport::close);
            fabric.connectionManager().close();
            fabric.loop().close();
        }
    }
}
