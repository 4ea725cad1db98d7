/**
 * A Netty transport. A program moves to Weft by changing its I/O handler and its two channel classes:
 *
 * {@snippet :
 * EventLoopGroup group = new MultiThreadIoEventLoopGroup(WeftIoHandler.newFactory());
 * new ServerBootstrap().group(group).channel(WeftServerChannel.class);
 * new Bootstrap().group(group).channel(WeftChannel.class);
 * }
 */
@NullMarked
package dev.weft.netty;

import org.jspecify.annotations.NullMarked;
