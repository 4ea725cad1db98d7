package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker's use of one way of reaching peers. Only the thread that is inside the worker calls it. */
public interface Transport {
    /** Returns the name that {@code UCX_TLS} and {@code Endpoint.lanes()} use. */
    String name();

    /**
     * Starts accepting lanes, if it has not yet, and returns where peers can connect to it. Each accepted lane goes to
     * {@link Fabric.Host#acceptor()}.
     *
     * @throws WeftException if it cannot accept any
     */
    List<TransportAddress> addresses();

    /**
     * Returns the ways to connect to a peer, best first. There is at least one.
     *
     * @throws WeftException whose detail says why this transport cannot reach that peer
     */
    List<Route> routes(PeerAddress peer);

    /** Tells whether native UCX can connect to its {@link #addresses()}, which a wire-up request then lists beside TCP's. */
    default boolean acceptsNativePeers() {
        return false;
    }

    /** Returns how lanes to native peers are made, if both ends must exchange addresses first. */
    default @Nullable PairedLaneFactory pairedLanes() {
        return null;
    }

    /** Moves frames without blocking, and returns zero if there was nothing to do. */
    int progress();

    /**
     * Writes out the frames that lanes have held back to coalesce them, and returns zero if there were none. It ends every
     * progress call, so that the replies made during one leave together.
     */
    default int drain() {
        return 0;
    }

    /**
     * Offers to leave the transport out of progress calls. If it accepts, it runs {@code onResume} as soon as
     * {@link #progress()} or {@link #drain()} may have something to do again.
     */
    default boolean suspend(Runnable onResume) {
        return false;
    }

    /** Makes sure that any new work wakes the event loop. Returns false if there is work now. */
    boolean arm();

    /** Stops accepting and frees everything, without reporting any event. */
    void close();
}
