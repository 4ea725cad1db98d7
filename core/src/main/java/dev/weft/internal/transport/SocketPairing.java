package dev.weft.internal.transport;

import dev.weft.WeftException;
import java.net.InetAddress;

/**
 * A lane that is set up end to end, as native UCX does behind a listener: each side publishes an endpoint address, and
 * both connect. The peer may get there first, so the lane can deliver frames before {@link #connect} is called.
 */
public interface SocketPairing {
    /** Returns the entry to publish. */
    TransportAddress address();

    /** Returns the endpoint address to publish with it. */
    byte[] endpointAddress();

    /** Returns the lane, which has no room until it is connected. Closing it withdraws the endpoint address. */
    Lane lane();

    /**
     * Connects to what the peer published.
     *
     * @param host where the peer is, if its entry has no device address
     * @throws WeftException if the addresses are damaged or unusable
     */
    void connect(TransportAddress peer, byte[] peerEndpoint, InetAddress host);

    /** Tells whether an endpoint address that the peer publishes later still means this connected lane. */
    boolean isKeptBy(byte[] peerEndpoint);
}
