package org.openucx.jucx.ucp;

import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxParams;

/** How a {@link UcpEndpoint} is made. It needs a socket address, a connection request or a worker's address. */
public class UcpEndpointParams extends UcxParams {
    private static final int MAX_ADDRESS_BYTES = 1 << 16;

    @Nullable
    UcpEndpointErrorHandler errorHandler;

    private EndpointOptions options = EndpointOptions.DEFAULT;
    private @Nullable ByteBuffer workerAddress;
    private @Nullable InetSocketAddress listener;
    private @Nullable InetSocketAddress local;
    private @Nullable UcpConnectionRequest client;
    private @Nullable String name;
    private boolean sendsClientId;

    /** Starts with nothing set. */
    public UcpEndpointParams() {}

    @Override
    public UcpEndpointParams clear() {
        super.clear();
        errorHandler = null;
        options = EndpointOptions.DEFAULT;
        workerAddress = null;
        listener = null;
        local = null;
        client = null;
        name = null;
        sendsClientId = false;
        return this;
    }

    /** Connects to the worker whose address starts at index 0 of this buffer. */
    public UcpEndpointParams setUcpAddress(ByteBuffer ucpAddress) {
        workerAddress = ucpAddress;
        return this;
    }

    /** Connects to a listener. */
    public UcpEndpointParams setSocketAddress(InetSocketAddress socketAddress) {
        listener = socketAddress;
        return this;
    }

    /** Accepts a listener's client. */
    public UcpEndpointParams setConnectionRequest(UcpConnectionRequest connectionRequest) {
        client = connectionRequest;
        return this;
    }

    /** Connects to the listener from this address; port 0 picks a free one. */
    public UcpEndpointParams setLocalSocketAddress(InetSocketAddress localSocketAddress) {
        local = localSocketAddress;
        return this;
    }

    /** Asks for a failed peer to be reported. A native peer must ask for the same. */
    public UcpEndpointParams setPeerErrorHandlingMode() {
        options = options.withPeerErrorMode(true);
        return this;
    }

    /** Makes two endpoints from a worker to itself connect to each other, instead of each being a loopback. */
    public UcpEndpointParams setNoLoopbackMode() {
        options = options.withLoopback(false);
        return this;
    }

    /** Sets the handler for the connection's end. Without one, {@link UcpWorker#progress()} throws. */
    public UcpEndpointParams setErrorHandler(@Nullable UcpEndpointErrorHandler errorHandler) {
        this.errorHandler = errorHandler;
        return this;
    }

    /** Sets the name that {@link UcpEndpoint#toString()} shows. */
    public UcpEndpointParams setName(String name) {
        this.name = name;
        return this;
    }

    /** Sends the worker's {@linkplain UcpWorkerParams#setClientId client id} to the listener. */
    public UcpEndpointParams sendClientId() {
        sendsClientId = true;
        return this;
    }

    Endpoint open(Worker worker, long clientId) {
        if (listener != null) {
            EndpointOptions bound = local == null ? options : options.withLocalAddress(local);
            return worker.connect(listener, sendsClientId ? bound.withClientId(clientId) : bound);
        }
        if (client != null) {
            return worker.accept(client.request, options);
        }
        if (workerAddress != null) {
            return worker.connect(WorkerAddress.of(Buffers.packed(workerAddress, 0, MAX_ADDRESS_BYTES)), options);
        }
        throw Errors.invalid("an endpoint needs setSocketAddress, setConnectionRequest or setUcpAddress");
    }

    /** Tells whether UCX would notice that the peer has gone. */
    boolean detectsPeerFailure() {
        return options.isPeerErrorMode() || listener != null || client != null;
    }

    @Override
    public String toString() {
        String peer = listener != null
                ? "to " + listener
                : client != null
                        ? "from " + client.getClientAddress()
                        : workerAddress != null ? "to a worker" : "no peer";
        return "UcpEndpointParams{" + (name == null ? "" : "name=" + name + ", ") + peer
                + (options.isPeerErrorMode() ? ", peer error handling}" : "}");
    }
}
