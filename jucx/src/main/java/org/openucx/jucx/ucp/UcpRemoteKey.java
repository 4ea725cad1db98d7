package org.openucx.jucx.ucp;

import dev.weft.RemoteRegion;
import java.io.Closeable;
import org.openucx.jucx.UcxNativeStruct;

/** A peer's key, for puts and gets by that peer's addresses. */
public class UcpRemoteKey extends UcxNativeStruct implements Closeable {
    private final byte[] packed;
    private final EndpointAdapter origin;
    private final RemoteRegion region;

    UcpRemoteKey(byte[] packed, EndpointAdapter origin) {
        this.packed = packed;
        this.origin = origin;
        region = open(origin);
        setNativeId(Ids.next());
    }

    /** Returns a region whose offsets are the peer's addresses. The key works on any endpoint to the same peer. */
    @SuppressWarnings("ReferenceEquality")
    RemoteRegion regionFor(EndpointAdapter endpoint) {
        if (getNativeId() == null) {
            throw Errors.invalid("the remote key has been closed");
        }
        return endpoint == origin ? region : open(endpoint);
    }

    private RemoteRegion open(EndpointAdapter endpoint) {
        return endpoint.endpoint.remoteRegion(packed, 0, Long.MAX_VALUE);
    }

    /** Closes the key. Operations that have already started continue. */
    @Override
    public void close() {
        setNativeId(null);
        origin.workerAdapter.run(region::close);
    }
}
