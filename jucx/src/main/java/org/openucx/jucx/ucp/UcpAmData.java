package org.openucx.jucx.ucp;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;

/** An active message's data: here, or still with its sender. */
public class UcpAmData implements Closeable {
    private final UcpWorker worker;
    private final long handle;
    private final long length;
    private final long flags;

    /** Null once the data is gone, when the handle may name another message. */
    Inbox.@Nullable Letter letter;

    UcpAmData(UcpWorker worker, long handle, long length, long flags) {
        this.worker = worker;
        this.handle = handle;
        this.length = length;
        this.flags = flags;
    }

    /** Tells whether the data is here. If not, {@link #receive} fetches it. */
    public boolean isDataValid() {
        return (flags & UcpConstants.UCP_AM_RECV_ATTR_FLAG_RNDV) == 0;
    }

    /** Tells whether data that is here stays if the handler returns {@code UCS_INPROGRESS}. In Weft it always does. */
    public boolean canPersist() {
        return isDataValid();
    }

    /** Returns the {@code UCP_AM_RECV_ATTR} flags of {@link UcpConstants}. */
    public long getFlags() {
        return flags;
    }

    /** Returns the address of data that is here. */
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

    /** Returns what {@link UcpWorker#recvAmDataNonBlocking} and {@link UcpWorker#amDataRelease} know the data by. */
    public long getDataHandle() {
        return handle;
    }

    /** Copies or fetches the data, once. */
    public UcpRequest receive(long resultAddress, @Nullable UcxCallback callback) {
        return worker.inbox.receive(() -> letter, resultAddress, length, callback);
    }

    /** Frees data that is here, if that has not happened yet. Data with its sender can still be fetched. */
    @Override
    public void close() throws IOException {
        if (isDataValid()) {
            worker.inbox.release(() -> letter);
        }
    }

    @Override
    public String toString() {
        return "UcpAmData{" + length + (isDataValid() ? " bytes at 0x" + Long.toHexString(handle) : " bytes to fetch")
                + "}";
    }
}
