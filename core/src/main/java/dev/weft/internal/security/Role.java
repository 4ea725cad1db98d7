package dev.weft.internal.security;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One end's part in a handshake.
 *
 * @param uuid this end's worker
 * @param address the server's socket address, as this end knows it; or null if the handshake is inside a lane
 */
public record Role(boolean isClient, long uuid, @Nullable InetSocketAddress address) {}
