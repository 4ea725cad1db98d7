package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.RemoteKey;
import java.lang.invoke.VarHandle;

/**
 * Copies announced messages straight from the regions of a peer on this host.
 *
 * <p>A copy is good only if the peer's lane and region are both still open afterwards: a peer that aborts may reuse its
 * buffer, and a closed region reads as zeroes. Otherwise the message is asked for in the usual way, which ends as it would
 * have without this class.
 */
final class MappedFetcher implements Fetcher {
    /** Short enough that a turn of pieces keeps other links waiting for well under a millisecond. */
    private static final int PIECE = 64 * 1024;

    private final PeerMappings regions;

    MappedFetcher(Link link) {

        regions = new PeerMappings(link.hub.owner.loop(), link.outlet.shared().peerMemory());
    }

    @Override
    public boolean note(Announcement announcement, long body, int length) {
        long address = announcement.address;
        RemoteKey.Range range = regions.knows(address, AnnounceFrame.length(body))
                ? null
                : AnnounceFrame.readKey(body, length).range();
        if (range != null) {
            regions.add(range.address(), range.length(), range.ticket());
        }
        return true;
    }

    @Override
    public Flow advance(Link link, Operation receive) {
        int count = (int) Math.min(PIECE, receive.expected - receive.moved);
        if (!copy(link, receive, count)) {
            receive.moved = 0;
            RendezvousReceiver.ask(link, receive);
            return Flow.DONE;
        }
        receive.moved += count;
        link.fetchedBytes += count;
        if (receive.moved < receive.expected) {
            link.outlet.shared().showActivity();
            return Flow.MORE;
        }
        link.traffic.bytesReceived += receive.expected;
        RendezvousReceiver.onFetched(link, receive);
        return Flow.DONE;
    }

    private boolean copy(Link link, Operation receive, int count) {
        PeerRegion mapping = regions.find(receive.remoteAddress, receive.expected);
        if (mapping == null) {
            return false;
        }
        long source = regions.locate(receive.remoteAddress, receive.expected) + receive.moved;
        if (!receive.payload.write(receive.moved, source, count)) {
            receive.spoil(Payload.UNUSABLE);
        }
        VarHandle.acquireFence();
        return !mapping.isRevoked() && !link.outlet.shared().hasPeerClosed();
    }

    @Override
    public void close() {
        regions.close();
    }
}
