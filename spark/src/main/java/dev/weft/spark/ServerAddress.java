package dev.weft.spark;

import java.net.InetSocketAddress;

/**
 * Where an executor serves its blocks.
 *
 * @param serverId a random number that each request repeats, because another application may take over a dead
 *     executor's port, and its blocks have the same names
 */
record ServerAddress(InetSocketAddress socket, long serverId) {}
