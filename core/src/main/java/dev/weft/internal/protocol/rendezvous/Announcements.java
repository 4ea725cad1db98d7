package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.session.Link;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One peer's {@link Announcement}s, by the ids of its requests. */
final class Announcements {
    private static final int SPARES = 128;

    private final Link link;
    private final LongMap<Announcement> bySenderId;
    private final ObjectPool<Announcement> spares = new ObjectPool<>(Announcement::new, SPARES);
    private @Nullable Fetcher fetcher;

    private Announcements(Link link) {
        this.link = link;
        bySenderId = new LongMap<>(link.hub.random.nextLong());
    }

    static Announcements of(Link link) {
        if (link.announcements == null) {
            link.announcements = new Announcements(link);
        }
        return (Announcements) link.announcements;
    }

    static @Nullable Announcement find(Link link, long senderId) {
        return link.announcements instanceof Announcements all ? all.bySenderId.get(senderId) : null;
    }

    /** Returns null if the link has no way to read its peer's memory. */
    @Nullable
    Fetcher fetcher() {
        if (fetcher == null) {
            fetcher = Fetcher.open(link);
        }
        return fetcher;
    }

    Announcement add(long senderId) {
        if (bySenderId.get(senderId) != null) {
            throw new MalformedException("request 0x" + Long.toHexString(senderId) + " was announced twice");
        }
        Announcement announcement = spares.take();
        announcement.senderId = senderId;
        announcement.readable = false;

        announcement.withdrawn = false;
        bySenderId.put(senderId, announcement);
        return announcement;
    }

    void remove(Announcement announcement) {
        if (announcement.readable) {
            Objects.requireNonNull(fetcher).forget(announcement);
        }
        bySenderId.remove(announcement.senderId);
        announcement.receive = null;
        announcement.keeper = null;
        spares.give(announcement);
    }

    static void close(Link link) {
        if (link.announcements instanceof Announcements all && all.fetcher != null) {
            all.fetcher.close();
        }
        link.announcements = null;
    }
}
