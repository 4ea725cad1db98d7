package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Call;
import dev.weft.internal.transport.Switchboard;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call between two workers. */
final class ParkedCall implements Call.Parked {
    private final CallSocket line;
    private final AtomicBoolean waiting = new AtomicBoolean(true);

    ParkedCall(CallSocket line) {
        this.line = line;
    }

    @Override
    public Call resume(Switchboard switchboard) {
        if (!waiting.getAndSet(false)) {
            throw new IllegalStateException("the call from " + Failures.describe(line.remote) + " was already taken");
        }
        try {
            if (switchboard instanceof TcpSwitchboard tcp) {
                return TcpCall.serve(tcp.network, line);
            }
            throw new WeftException(Status.UNSUPPORTED.withDetail("that worker does not take calls over TCP"));
        } catch (WeftException failure) {
            line.close();
            throw failure;
        }
    }

    @Override
    public void dismiss(int status) {
        if (waiting.getAndSet(false)) {
            line.add(status, new byte[0]);
            line.write();
            line.close();
        }
    }
}
