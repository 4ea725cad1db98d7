package dev.weft.internal.memory.shared;

import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.os.Mappings;

/**
 * The first page of a region's file.
 *
 * <pre>
 * 0: token (8)   8: state (8)   ...   65536: the region's bytes
 * </pre>
 *
 * The state is {@link #OPEN} or zero, so that a page that was freed or detached also reads as revoked.
 */
final class RegionHeader {
    static final int TOKEN = 0;
    static final int STATE = 8;
    static final int LENGTH = Mappings.LARGEST_PAGE;

    static final long OPEN = PeerRegion.OPEN;
    static final long REVOKED = 0;

    private RegionHeader() {}
}
