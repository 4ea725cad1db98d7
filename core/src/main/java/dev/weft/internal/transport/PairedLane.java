package dev.weft.internal.transport;

import dev.weft.Status;
import dev.weft.WeftException;
import java.util.function.Consumer;

/** A {@link PairedLaneFactory}'s lane. It has no room until it is connected, and may never notice by itself that its peer has gone. */
public abstract class PairedLane extends Lane {
    /** Returns the entry of its device. */
    public abstract TransportAddress address();

    public abstract byte[] endpointAddress();

    public byte[] endpointAddressForNative() {
        return endpointAddress();
    }

    /**
     * Connects to what the peer published.
     *
     * @throws WeftException if the addresses are damaged or unusable
     */
    public abstract void connect(TransportAddress peer, byte[] peerEndpoint);

    /** As {@link #connect}, to a native peer, which may have rules of its own for the path. */
    public void connectToNative(TransportAddress peer, byte[] peerEndpoint) {
        connect(peer, peerEndpoint);
    }

    /**
     * Leaves the lane without room until the peer's device has answered, and closes it with {@code UNREACHABLE} if that
     * takes too long. It is called right after {@link #connect}, when the peer has connected already.
     */
    public abstract void probe(long timeoutNanos);

    /** Gives it a way to reach the other end's {@link #onOutOfBand}, which only a lane between Weft peers has. */
    public void useOutOfBand(Consumer<byte[]> sender) {}

    public void onOutOfBand(byte[] message) {
        end(Status.PROTOCOL_ERROR.withDetail("the peer sent an unexpected message on the out-of-band connection"));
    }

    /** Says that the peer has gone. The lane delivers what has arrived, and then reports this as its end. */
    public abstract void end(Status reason);

    /** Has a task run once the lane has ended or been closed, and no released frame is still on its way. */
    public abstract void whenFreed(Runnable task);
}
