package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Endpoint;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A lane that only sends, to a native peer's interface. With no lifeline, it has the driver check that the peer lives. */
final class NativeLane extends Lane {
    private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Port port;
    private final Port.Chore chore;
    private final Outbox outbox;
    private final Endpoint endpoint;
    private final EpollEventLoop.Alarm check;
    private final Consumer<NativeLane> onFreed;
    private @Nullable LaneEvents events;
    private @Nullable Status failure;
    private boolean closed;
    private boolean freed;

    /**
     * Connects one.
     *
     * @throws WeftException if libuct refuses
     */
    NativeLane(Port port, TransportAddress peer, Consumer<NativeLane> onFreed) {
        this.port = port;
        this.onFreed = onFreed;
        chore = port.new Chore(this::serve);
        outbox = new Outbox(port, port.capabilities.copyLimit(), chore, this::fail) {
            @Override
            protected boolean sendFrame(Endpoint through) {
                return through.send(frameId, body, length);
            }
        };
        try {
            endpoint = port.driver.connect(peer.device(), peer.port(), outbox);
        } catch (WeftException refused) {
            outbox.free();
            throw refused;
        }
        outbox.start(endpoint);
        check = port.site.poller().alarm(this::checkPeer);
        if (port.capabilities.checksPeers()) {
            checkPeer();
        }
    }

    @Override
    public String name() {
        return port.site.name();
    }

    @Override
    public void bind(LaneEvents newEvents) {
        events = newEvents;
    }

    @Override
    public int frameLimit() {
        return port.capabilities.copyLimit();
    }

    @Override
    public long rendezvousThreshold() {
        return Packet.WINDOW;
    }

    @Override
    public long reserve(int frameId, int length) {
        return outbox.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return outbox.commit();
    }

    @Override
    public long position() {
        return outbox.position;
    }

    @Override
    public long released() {
        return outbox.released;
    }

    /** A released frame is in the peer's memory already. */
    @Override
    public long confirmed() {
        return released();
    }

    @Override
    public void resume() {}

    @Override
    public void close() {
        closed = true;
        check.cancel();
        outbox.stop();
        endpoint.retire();
        chore.schedule();
    }

    private void checkPeer() {
        check.start(CHECK_NANOS);
        endpoint.checkPeer();
    }

    private void fail(Status reason) {
        failure = reason;
        chore.schedule();
    }

    private void serve() {
        outbox.push();
        if (outbox.takeNews() && !closed && events != null) {
            events.onWritable();
        }
        if (failure != null && !closed && events != null) {
            close();
            events.onClosed(failure);
        }
        if (closed && !freed) {
            freed = true;
            outbox.free();
            onFreed.accept(this);
        }
    }
}
