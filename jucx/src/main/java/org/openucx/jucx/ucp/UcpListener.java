package org.openucx.jucx.ucp;

import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import java.io.Closeable;
import java.net.InetSocketAddress;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxNativeStruct;

/** A listening socket. */
@SuppressWarnings("this-escape") // setNativeId only stores a field, and the handler cannot run before a progress
public class UcpListener extends UcxNativeStruct implements Closeable {
    private final WorkerAdapter workerAdapter;
    private final Listener listener;

    /** Starts listening. */
    public UcpListener(UcpWorker worker, UcpListenerParams params) {
        InetSocketAddress address = params.getSockAddr();
        UcpListenerConnectionHandler handler = params.handler;
        if (address == null || handler == null) {
            throw new UcxException("a listener needs both setSockAddr and setConnectionHandler");
        }
        workerAdapter = worker.adapter;
        setNativeId(Ids.next());
        listener = workerAdapter.call(() ->
                workerAdapter.worker.listen(address, client -> workerAdapter.post(() -> offer(client, handler))));
    }

    private void offer(ConnectionRequest client, UcpListenerConnectionHandler handler) {
        // If the listener has closed since this event was queued, it has already rejected the client.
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
        workerAdapter.run(() -> {
            setNativeId(null);
            listener.close();
        });
    }
}
