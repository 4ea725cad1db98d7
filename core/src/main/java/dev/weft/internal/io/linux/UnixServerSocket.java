package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.UnixSockets;
import java.util.function.Consumer;

/** Listens on an abstract name, and accepts {@link UnixSocket}s from inside the event loop's poll. */
public final class UnixServerSocket {
    private final Acceptor acceptor;

    /**
     * Starts listening.
     *
     * @param onStalled is told why connections cannot be accepted for now, such as a limit that has been reached
     * @throws WeftException if the socket cannot be opened
     */
    public UnixServerSocket(
            EpollEventLoop loop, String name, Consumer<UnixSocket> onAccepted, Consumer<String> onStalled) {
        int listening = UnixSockets.listen(name);
        if (listening < 0) {
            throw new WeftException(Errno.status("cannot listen on a Unix socket", listening));
        }
        acceptor = new Acceptor(loop, listening, new Acceptor.Events() {
            @Override
            public void onAccepted(int descriptor) {
                UnixSocket socket;
                try {
                    socket = new UnixSocket(loop, descriptor);
                } catch (WeftException failure) {
                    onStalled.accept(failure.status().detail());
                    return;
                }
                onAccepted.accept(socket);
            }

            @Override
            public void onStalled(String reason) {
                onStalled.accept(reason);
            }
        });
    }

    /** Stops listening, and leaves the accepted sockets open. */
    public void close() {
        acceptor.close();
    }
}
