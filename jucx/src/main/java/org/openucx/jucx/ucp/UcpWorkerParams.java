package org.openucx.jucx.ucp;

import java.nio.ByteBuffer;
import org.openucx.jucx.UcxParams;

/** How a {@link UcpWorker} is made. */
public class UcpWorkerParams extends UcxParams {
    long clientId;
    boolean hasEventDescriptor;

    /** Starts with nothing set. */
    public UcpWorkerParams() {}

    @Override
    public UcpWorkerParams clear() {
        super.clear();
        clientId = 0;
        hasEventDescriptor = false;
        return this;
    }

    /** Sets the id that {@link UcpEndpointParams#sendClientId()} sends to a listener. */
    public UcpWorkerParams setClientId(long clientId) {
        this.clientId = clientId;
        return this;
    }

    /** Unsupported: making the worker fails. Add {@link UcpWorker#getEventFD()} to the epoll set instead. */
    public UcpWorkerParams setEventFD(int eventFD) {
        hasEventDescriptor = true;
        return this;
    }

    /** Has no effect without {@link #setEventFD}. The buffer must be direct. */
    public UcpWorkerParams setUserData(ByteBuffer userData) {
        Buffers.of(userData);
        return this;
    }

    /** Has no effect: a worker is always thread-safe. */
    public UcpWorkerParams requestThreadSafety() {
        return this;
    }

    /** Has no effect. As in UCX, it pins no thread. */
    public UcpWorkerParams setCpu(int cpuNum) {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupRMA() {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupAMO() {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupTagSend() {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupTagRecv() {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupTX() {
        return this;
    }

    /** Has no effect: every event wakes a worker. */
    public UcpWorkerParams requestWakeupRX() {
        return this;
    }

    /** Has no effect: a wait ends whenever work is left. */
    public UcpWorkerParams requestWakeupEdge() {
        return this;
    }
}
