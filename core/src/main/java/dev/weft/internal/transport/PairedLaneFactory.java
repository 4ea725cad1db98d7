package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the lanes of a transport in which both ends must learn each other's endpoint address before either can send.
 * With a native peer the addresses travel in the wire-up, and between Weft peers on an out-of-band connection.
 */
public interface PairedLaneFactory {
    @SuppressWarnings("MutablePublicArray") // It is empty.
    byte[] ANY_DEVICE = {};

    /** Returns an entry for each device, as native UCX packs it. */
    List<TransportAddress> entries();

    /** Returns those on which a lane can be made now. A native peer cannot go back on its choice of one. */
    default List<TransportAddress> dependableEntries() {
        return entries();
    }

    /** Returns the IP address that belongs to one of {@link #entries()}, or null if any of the host's will do. */
    @Nullable
    InetAddress host(TransportAddress own);

    /** Returns why no device here can reach the one with this entry, or null if one may. */
    @Nullable
    String whyUnreachable(TransportAddress peer);

    /**
     * Makes an unconnected lane, on the device that suits the peer's best. It is to be bound at once.
     *
     * @param ownDevice the address of the device that the peer asks for, or {@link #ANY_DEVICE}
     * @throws WeftException if there is none, or it is out of resources
     */
    PairedLane pair(TransportAddress peer, byte[] ownDevice);
}
