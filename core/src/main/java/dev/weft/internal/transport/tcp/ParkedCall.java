package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.util.Cleanup;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call between two workers. If nobody can take it any more, its socket is closed. */
final class ParkedCall implements ControlConnection.Detached {
    private final CallSocket line;
    private final AtomicBoolean waiting = new AtomicBoolean(true);
    private final Cleaner.Cleanable cleanup;

    ParkedCall(CallSocket line) {
        this.line = line;
        AtomicBoolean untaken = waiting;
        cleanup = Cleanup.register(this, () -> {
            if (untaken.get()) {
                line.close();
            }
        });
    }

    /** Returns whether the socket is now the caller's. */
    private boolean take() {
        try {
            return waiting.getAndSet(false);
        } finally {
            Reference.reachabilityFence(this);
            cleanup.clean();
        }
    }

    @Override
    public ControlConnection attach(ConnectionManager connectionManager) {
        if (!take()) {
            throw new IllegalStateException("the call from " + Failures.describe(line.remote) + " was already taken");
        }
        try {
            if (connectionManager instanceof TcpSwitchboard tcp) {
                return TcpCall.serve(tcp.network, line);
            }
            throw new WeftException(Status.UNSUPPORTED.withDetail("that worker does not take calls over TCP"));
        } catch (WeftException failure) {
            line.close();
            throw failure;
        }
    }

    @Override
    public void reject(int status) {
        if (take()) {
            line.add(status, new byte[0]);
            line.write();
            line.close();
        }
    }
}
