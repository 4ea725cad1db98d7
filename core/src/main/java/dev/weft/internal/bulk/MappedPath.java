package dev.weft.internal.bulk;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.memory.Registrations;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.SharedMemory;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.RemoteKey;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Moves a payload with one copy between Weft peers on one host: the receiver maps the region that it is sent from.
 *
 * <p>A copy is good only if the lane and the region are both still open afterwards, because a peer that aborts may reuse
 * its buffer, and a closed region reads as zeroes. Otherwise the fetch starts again on the {@link FramePath}, and ends as
 * it would have there.
 */
final class MappedPath implements BulkPath, BulkPath.Source {
    /** Short enough that one turn in the send queue keeps other sessions waiting for well under a millisecond. */
    private static final int BYTES_PER_STEP = 64 * 1024;

    /** A mapping is found by its address, so any value but {@link #NO_KEY} serves as its key. */
    private static final long ANY_KEY = 0;

    private final SharedMemory peer;
    private final Registrations ownRegions;
    private final MappingCache peerRegions;

    // The payload that was exposed last.
    private byte[] exposedKey = new byte[0];
    private long exposedAddress;

    MappedPath(EventLoop loop, SharedMemory peer, Registrations ownRegions) {
        this.peer = peer;
        this.ownRegions = ownRegions;
        peerRegions = new MappingCache(loop, peer.peerMemory());
    }

    @Override
    public @Nullable Source expose(Payload payload) {
        long length = payload.length();
        Registration region =
                length > 0 && payload.nativeRun(0) >= length ? ownRegions.find(payload.runAddress(0), length) : null;
        if (region == null) {
            return null;
        }
        exposedKey = region.key();
        exposedAddress = region.published(payload.runAddress(0));
        return this;
    }

    @Override
    public int keyLength() {
        return exposedKey.length;
    }

    @Override
    public void write(long announceBody) {
        AnnounceFrame.writeSource(announceBody, exposedAddress, exposedKey);
    }

    /** The bytes count as sent, though this side cannot tell whether the peer copied them or dropped the message. */
    @Override
    public void onExposedRead(Session session, long length) {
        session.traffic.countBytesSent(length);
    }

    @Override
    public long open(long announceBody, int length) {
        if (!peerRegions.contains(AnnounceFrame.address(announceBody), AnnounceFrame.length(announceBody))) {
            RemoteKey.Range range = AnnounceFrame.readKey(announceBody, length).range();
            if (range != null) {
                peerRegions.add(range.address(), range.length(), range.locator());
            }
        }
        return ANY_KEY;
    }

    @Override
    public Flow advance(Session session, Fetch fetch) {
        int count = (int) Math.min(BYTES_PER_STEP, fetch.expected - fetch.transferred());
        if (!copy(fetch, count)) {
            fetch.setTransferred(0);
            fetch.setSource(FramePath.INSTANCE, 0, NO_KEY);
            return FramePath.INSTANCE.advance(session, fetch);
        }
        fetch.addTransferred(count);
        session.traffic.countBytesFetched(count);
        if (fetch.transferred() < fetch.expected) {
            peer.showActivity();
            return Flow.MORE;
        }
        session.traffic.countBytesReceived(fetch.expected);
        fetch.onFetched(session);
        return Flow.DONE;
    }

    private boolean copy(Fetch fetch, int count) {
        MappingCache.Mapping mapping = peerRegions.find(fetch.remoteAddress, fetch.expected);
        if (mapping == null) {
            return false;
        }
        long source = mapping.localAddress(fetch.remoteAddress + fetch.transferred());
        if (!fetch.payload.write(fetch.transferred(), source, count)) {
            fetch.recordError(Payload.UNUSABLE);
        }
        VarHandle.acquireFence();
        return !mapping.region().isRevoked() && !peer.hasPeerClosed();
    }

    @Override
    public void close() {
        peerRegions.close();
    }
}
