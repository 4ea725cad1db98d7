package dev.weft.internal.io;

import dev.weft.WeftException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a transport can learn about the machine, or the network namespace, that it runs in. Any thread may ask. */
public interface Host {
    /**
     * Lists the network interfaces as they are now.
     *
     * @throws WeftException if the system refuses
     */
    List<HostInterface> interfaces();

    default boolean isBridge(String interfaceName) {
        return false;
    }

    /**
     * Returns the local address from which a target would be reached, or null if there is no route. Nothing is sent.
     *
     * @throws WeftException if the system refuses to say
     */
    @Nullable
    InetAddress sourceFor(InetSocketAddress target);

    HostIdentity identity();

    /** Tells whether its channels implement {@link ByteChannel#acknowledgeNow()} and {@link ByteChannel#unsentBytes()}. */
    default boolean canAcknowledgePromptly() {
        return true;
    }

    /** Returns roughly how many sockets this process may have open. */
    long socketLimit();

    /** Returns a number that no other process can guess. */
    long randomLong();
}
