package dev.weft.internal.protocol.rma;

import dev.weft.Access;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.session.Link;
import dev.weft.internal.wire.RemoteKey;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The peer's regions that one link has mapped. Each is mapped once however often it is opened, and there are only so many,
 * because a JVM does not survive running out of mappings.
 */
public final class Attachments {
    private static final int MOST = 1024;

    private static final class Attachment {
        final PeerRegion memory;
        int users;

        Attachment(PeerRegion memory) {
            this.memory = memory;
        }
    }

    private final Map<ByteBuffer, Attachment> byKey = new HashMap<>();

    private Attachments() {}

    /** Returns the region's memory, or null if the peer's worker has to serve it. */
    static @Nullable PeerRegion open(Link link, RemoteKey.Range range) {
        int process = link.outlet.peerProcess();
        if (process == 0 || range.ticket().length == 0 || link.isEnded()) {
            return null;
        }
        if (link.attachments == null) {
            link.attachments = new Attachments();
        }
        return ((Attachments) link.attachments).attach(link.outlet.shared().peerMemory(), range);
    }

    static void close(Link link, RemoteKey.Range range, PeerRegion memory) {
        if (link.attachments instanceof Attachments attachments) {
            Attachment attachment = attachments.byKey.get(key(range));
            if (attachment != null && attachment.memory == memory && --attachment.users == 0) {
                attachments.byKey.remove(key(range));
                memory.close();
            }
        }
    }

    public static void onEnded(Link link) {
        if (link.attachments instanceof Attachments attachments) {
            attachments.byKey.values().forEach(attachment -> attachment.memory.close());
            link.attachments = null;
        }
    }

    private @Nullable PeerRegion attach(PeerMemory process, RemoteKey.Range range) {
        Attachment attachment = byKey.get(key(range));
        if (attachment == null) {
            if (byKey.size() == MOST) {
                byKey.values().removeIf(Attachments::closeIfRevoked);
            }
            boolean writable = !Access.READ.allows(range.access());
            PeerRegion memory = byKey.size() < MOST ? process.attach(range.ticket(), range.length(), writable) : null;
            if (memory == null) {
                return null;
            }
            attachment = new Attachment(memory);
            byKey.put(key(range), attachment);
        }
        attachment.users++;
        return attachment.memory;
    }

    private static boolean closeIfRevoked(Attachment attachment) {
        boolean revoked = attachment.memory.isRevoked();
        if (revoked) {
            attachment.memory.close();
        }
        return revoked;
    }

    private static ByteBuffer key(RemoteKey.Range range) {
        return ByteBuffer.wrap(RemoteKey.pack(range));
    }
}
