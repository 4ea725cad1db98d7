package dev.weft.internal.io.linux;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.UnixSockets;
import dev.weft.internal.os.UnixSockets.Credentials;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Checks the user at the other end of a Unix socket. */
final class PeerCredentials {
    private static final String USUAL_OVERFLOW_USER = "65534";
    private static final String ALL_USERS = "4294967295";

    /**
     * The id that the kernel reports for every user that this namespace does not map, so that two users with this id
     * may differ. It is "" if the namespace maps all users.
     */
    private static final String UNMAPPED_USER = read("/proc/self/uid_map", "").endsWith(" " + ALL_USERS)
            ? ""
            : read("/proc/sys/kernel/overflowuid", USUAL_OVERFLOW_USER);

    private PeerCredentials() {}

    /** As {@link UnixSocket#authenticatePeer()}. */
    static int requireSameUser(int socket) {
        Credentials peer = UnixSockets.peer(socket);
        if (peer == null) {
            throw unreachable("the kernel does not tell the peer's user");
        }
        String user = Integer.toUnsignedString(peer.user());
        if (user.equals(UNMAPPED_USER)) {
            throw unreachable("the peer's user is unknown in this user namespace");
        }
        int own = UnixSockets.user();
        if (peer.user() != own) {
            throw unreachable(
                    "the peer is user " + user + " and this process is user " + Integer.toUnsignedString(own));
        }
        return peer.process();
    }

    private static WeftException unreachable(String why) {
        return new WeftException(Status.UNREACHABLE.withDetail(why + "; only one user's processes share memory"));
    }

    private static String read(String path, String fallback) {
        try (InputStream file = new FileInputStream(path)) {
            // A sysctl file returns data only to the first read, so that read must get all of it.
            byte[] bytes = new byte[64];
            return new String(bytes, 0, Math.max(0, file.read(bytes)), StandardCharsets.US_ASCII).strip();
        } catch (IOException unreadable) {
            return fallback;
        }
    }
}
