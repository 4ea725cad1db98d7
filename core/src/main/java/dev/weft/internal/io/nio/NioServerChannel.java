package dev.weft.internal.io.nio;

import dev.weft.internal.io.Resources;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.io.SocketOptions;
import dev.weft.internal.io.loop.AcceptLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** A bound {@link ServerSocketChannel}, which it owns. */
final class NioServerChannel extends AcceptLoop implements ServerChannel {
    private final ChannelSelector selector;
    private final ServerSocketChannel socket;
    private final InetSocketAddress address;
    private final SocketOptions options;
    private final Handler handler;
    private final ChannelSelector.Key key;
    private final Resources.Entry ownership;

    NioServerChannel(
            NioEventLoop loop,
            ServerSocketChannel socket,
            InetSocketAddress address,
            SocketOptions options,
            Handler handler) {
        super(loop);
        this.socket = socket;
        this.address = address;
        this.options = options;
        this.handler = handler;
        selector = loop.selector;
        key = selector.watch(socket, _ -> acceptSome());
        key.setInterest(SelectionKey.OP_ACCEPT);
        ownership = loop.resources().add(() -> NioErrors.closeQuietly(socket));
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    protected boolean hasRoom() {
        return handler.hasRoom();
    }

    @Override
    protected boolean acceptOne() {
        SocketChannel accepted;
        try {
            accepted = socket.accept();
        } catch (IOException refused) {
            stall(String.valueOf(refused.getMessage()));
            return true;
        }
        if (accepted != null) {
            handOn(accepted);
        }
        return accepted != null;
    }

    private void handOn(SocketChannel accepted) {
        InetSocketAddress remote;
        try {
            NioChannelFactory.configure(accepted, options);
            remote = (InetSocketAddress) accepted.getRemoteAddress();
        } catch (IOException resetInBacklog) {
            NioErrors.closeQuietly(accepted);
            return;
        }
        handler.onAccepted(new NioChannel(accepted), remote);
    }

    @Override
    protected void onStalled(String reason) {
        handler.onStalled(reason);
    }

    @Override
    protected void setWatched(boolean watched) {
        key.setInterest(watched ? SelectionKey.OP_ACCEPT : 0);
    }

    /** Frees the port before it returns. */
    @Override
    protected void closeSocket() {
        key.cancel();
        ownership.release();
        selector.finishClosing();
    }
}
