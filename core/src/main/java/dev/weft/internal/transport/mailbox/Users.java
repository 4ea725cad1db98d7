package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.UnixSockets;
import dev.weft.internal.os.UnixSockets.Credentials;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Only processes of one user share memory. Both ends of a socket check that. */
final class Users {
    private static final String USUAL_OVERFLOW_USER = "65534";
    private static final String ALL_USERS = "4294967295";

    /** The id under which the kernel shows every user that this namespace does not map, or "" if it maps them all. */
    private static final String UNMAPPED_USER = read("/proc/self/uid_map", "").endsWith(" " + ALL_USERS)
            ? ""
            : read("/proc/sys/kernel/overflowuid", USUAL_OVERFLOW_USER);

    private Users() {}

    /**
     * Returns the process at the other end of a socket, or 0 if it is not visible here.
     *
     * @throws WeftException unless it is sure to belong to this user
     */
    static int admit(int socket) {
        Credentials peer = UnixSockets.peer(socket);
        if (peer == null) {
            throw refusal("the kernel does not tell the peer's user");
        }
        String user = Integer.toUnsignedString(peer.user());
        if (user.equals(UNMAPPED_USER)) {
            throw refusal("the peer's user is unknown in this user namespace");
        }
        int own = UnixSockets.user();
        if (peer.user() != own) {
            throw refusal("the peer is user " + user + " and this process is user " + Integer.toUnsignedString(own));
        }
        return peer.process();
    }

    private static WeftException refusal(String why) {
        return new WeftException(Status.UNREACHABLE.withDetail(why + "; only one user's processes share memory"));
    }

    private static String read(String path, String fallback) {
        try (InputStream file = new FileInputStream(path)) {
            // A sysctl file answers only the first read, so that one must take it whole.
            byte[] bytes = new byte[64];
            return new String(bytes, 0, Math.max(0, file.read(bytes)), StandardCharsets.US_ASCII).strip();
        } catch (IOException unreadable) {
            return fallback;
        }
    }
}
