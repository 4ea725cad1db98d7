/**
 * A Netty transport. Three names move a program to Weft:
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
