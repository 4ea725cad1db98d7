package org.openucx.jucx.ucp;

import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import java.io.Closeable;
import java.net.InetSocketAddress;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxNativeStruct;

/** A listening socket. */
@SuppressWarnings("this-escape") // setNativeId only stores a field, and no client is heard of before the next progress
public class UcpListener extends UcxNativeStruct implements Closeable {
    private final Driver driver;
    private final Listener listener;

    /** Starts listening. */
    public UcpListener(UcpWorker worker, UcpListenerParams params) {
        InetSocketAddress address = params.getSockAddr();
        UcpListenerConnectionHandler handler = params.handler;
        if (address == null || handler == null) {
            throw new UcxException("a listener needs both setSockAddr and setConnectionHandler");
        }
        driver = worker.driver;
        setNativeId(Ids.next());
        listener =
                driver.call(() -> driver.worker.listen(address, client -> driver.post(() -> offer(client, handler))));
    }

    private void offer(ConnectionRequest client, UcpListenerConnectionHandler handler) {
        // Closing has rejected those that were still in the queue.
        if (getNativeId() != null) {
            handler.onConnectionRequest(new UcpConnectionRequest(client));
        }
    }

    /** Returns the bound address, with the real port. */
    public InetSocketAddress getAddress() {
        return listener.address();
    }

    /** Stops listening, and rejects the requests not yet answered. */
    @Override
    public void close() {
        driver.run(() -> {
            setNativeId(null);
            listener.close();
        });
    }
}
