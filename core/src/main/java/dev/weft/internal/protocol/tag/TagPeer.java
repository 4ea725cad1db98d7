package dev.weft.internal.protocol.tag;

import dev.weft.internal.link.Chain;
import dev.weft.internal.link.Link;
import org.jspecify.annotations.Nullable;

/** The tag protocol's state for one link. A link whose messages all come whole has none. */
final class TagPeer {
    /** The peer's messages here that are of no use without it. */
    final Chain<Arrival.Dependence> incomplete = new Chain<>();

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
