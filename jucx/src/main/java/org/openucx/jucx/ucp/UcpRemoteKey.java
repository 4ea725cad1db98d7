package org.openucx.jucx.ucp;

import dev.weft.RemoteRegion;
import java.io.Closeable;
import org.openucx.jucx.UcxNativeStruct;

/** A peer's key, for puts and gets by that peer's addresses. */
public class UcpRemoteKey extends UcxNativeStruct implements Closeable {
    private final byte[] packed;
    private final Peer origin;
    private final RemoteRegion region;

    UcpRemoteKey(byte[] packed, Peer origin) {
        this.packed = packed;
        this.origin = origin;
        region = open(origin);
        setNativeId(Ids.next());
    }

    /** Returns a region whose offsets are the peer's addresses. A key may serve any endpoint to its owner. */
    @SuppressWarnings("ReferenceEquality")
    RemoteRegion through(Peer peer) {
        if (getNativeId() == null) {
            throw Errors.invalid("the remote key has been closed");
        }
        return peer == origin ? region : open(peer);
    }

    private RemoteRegion open(Peer peer) {
        return peer.endpoint.remoteRegion(packed, 0, Long.MAX_VALUE);
    }

    /** Ends the key's use. Operations already started go on. */
    @Override
    public void close() {
        setNativeId(null);
        origin.driver.run(region::close);
    }
}
