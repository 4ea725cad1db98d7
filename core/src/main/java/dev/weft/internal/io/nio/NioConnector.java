package dev.weft.internal.io.nio;

import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.util.SocketAddresses;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/** A non-blocking connect of a {@link SocketChannel}. */
final class NioConnector implements ChannelConnector {
    private final SocketChannel socket;
    private final InetSocketAddress target;
    private final Handler handler;
    private final ChannelSelector.Key key;
    private final Resources.Entry ownership;

    /** Reports a connect that has succeeded at once, for which no event comes. */
    private final EventLoop.Timer early;

    private boolean finished;

    /** @throws IOException if it fails at once, which leaves closing the socket to the caller */
    NioConnector(NioEventLoop loop, SocketChannel socket, InetSocketAddress target, Handler handler)
            throws IOException {
        this.socket = socket;
        this.target = target;
        this.handler = handler;
        boolean connected = socket.connect(target);
        key = loop.selector.watch(socket, _ -> finish());
        ownership = loop.resources().add(() -> NioErrors.closeQuietly(socket));
        early = loop.newTimer(this::finish);
        if (connected) {
            early.start(0);
        } else {
            key.setInterest(SelectionKey.OP_CONNECT);
        }
        loop.pollSoon();
    }

    private void finish() {
        InetSocketAddress local;
        try {
            if (!socket.finishConnect()) {
                return;
            }
            local = (InetSocketAddress) socket.getLocalAddress();
            // With nothing listening on an ephemeral port, the system may pick that very port and connect it to itself.
            if (local.equals(target)) {
                throw new ConnectException("Connection refused");
            }
        } catch (IOException refused) {
            cancel();
            handler.onFailed(NioErrors.status("cannot connect to " + SocketAddresses.describe(target), refused));
            return;
        }
        finished = true;
        key.release();
        ownership.forget();
        handler.onConnected(new NioChannel(socket), local);
    }

    @Override
    public void cancel() {
        if (!finished) {
            finished = true;
            early.cancel();
            key.cancel();
            ownership.release();
        }
    }
}
