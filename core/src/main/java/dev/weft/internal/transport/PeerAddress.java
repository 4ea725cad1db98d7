package dev.weft.internal.transport;

import java.util.List;

/**
 * A worker to connect to, as its address describes it.
 *
 * @param weft whether it is Weft rather than native UCX
 * @param addresses the entries of all its transports
 */
public record PeerAddress(long uuid, boolean weft, List<TransportAddress> addresses) {}
