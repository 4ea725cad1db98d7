package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Link;
import dev.weft.internal.util.IntrusiveQueue;
import org.jspecify.annotations.Nullable;

/** The tag protocol's state for one link. A link whose messages all come whole has none. */
final class TagPeer {
    /** The peer's messages here that are of no use without it. */
    final IntrusiveQueue<Arrival.Dependence> incomplete = new IntrusiveQueue<>();

    /** This side's sends that the peer has no room for. */
    @Nullable
    WithheldSends sends;

    /** The search among the peer's sends that this side has no room for. */
    @Nullable
    WithheldSearch search;

    private TagPeer() {}

    static TagPeer of(Link link) {
        if (link.tags == null) {
            link.tags = new TagPeer();
        }
        return (TagPeer) link.tags;
    }
}
