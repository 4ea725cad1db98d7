package dev.weft.spark;

import java.net.InetSocketAddress;

/**
 * Where an executor serves its blocks.
 *
 * @param serverId random. A dead executor's port may pass to another application, whose blocks have the same names
 */
record ServerAddress(InetSocketAddress socket, long serverId) {}
