package org.openucx.jucx.ucp;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;

/**
 * An active message's data. It has either arrived with the message (eager) or is still with its sender (rendezvous).
 */
public class UcpAmData implements Closeable {
    private final UcpWorker worker;
    private final long handle;
    private final long length;
    private final long flags;

    /** Null once the data has been received or released. The handle may then belong to another message. */
    ActiveMessageDispatcher.@Nullable ReceivedMessage received;

    UcpAmData(UcpWorker worker, long handle, long length, long flags) {
        this.worker = worker;
        this.handle = handle;
        this.length = length;
        this.flags = flags;
    }

    /** Tells whether the data has arrived. If not, {@link #receive} fetches it. */
    public boolean isDataValid() {
        return (flags & UcpConstants.UCP_AM_RECV_ATTR_FLAG_RNDV) == 0;
    }

    /**
     * Tells whether the handler can keep the data by returning {@code UCS_INPROGRESS}. That is so for all eager data.
     */
    public boolean canPersist() {
        return isDataValid();
    }

    /** Returns the {@code UCP_AM_RECV_ATTR} flags of {@link UcpConstants}. */
    public long getFlags() {
        return flags;
    }

    /** Returns the address of eager data. */
    public long getDataAddress() {
        if (isDataValid()) {
            return handle;
        }
        throw new UcxException("the data is still with its sender; fetch it with receive");
    }

    /** Returns the length of the data. */
    public long getLength() {
        return length;
    }

    /** Returns the handle for {@link UcpWorker#recvAmDataNonBlocking} and {@link UcpWorker#amDataRelease}. */
    public long getDataHandle() {
        return handle;
    }

    /** Copies or fetches the data, once. */
    public UcpRequest receive(long resultAddress, @Nullable UcxCallback callback) {
        return worker.activeMessages.receive(() -> received, resultAddress, length, callback);
    }

    /** Frees eager data, if that has not happened yet. Rendezvous data is unaffected, and can still be fetched. */
    @Override
    public void close() throws IOException {
        if (isDataValid()) {
            worker.activeMessages.release(() -> received);
        }
    }

    @Override
    public String toString() {
        return "UcpAmData{" + length + (isDataValid() ? " bytes at 0x" + Long.toHexString(handle) : " bytes to fetch")
                + "}";
    }
}
