package dev.weft.internal.transport;

import dev.weft.Device;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.security.Security;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One worker's event loop and transports. They are all that it knows of the system, so a test can replace them.
 *
 * @param transports those in use, best first
 * @param unavailable why each of the other transports is not in use, by name
 */
public record Fabric(
        EventLoop loop,
        List<Transport> transports,
        Map<String, String> unavailable,
        ConnectionManager connectionManager) {
    /**
     * The worker that a fabric is made for.
     *
     * @param acceptor gets each lane that a peer has connected, and binds it
     * @param security what every socket must use, if the worker is secured
     */
    public record Host(
            long uuid, Consumer<Lane> acceptor, @Nullable Security security) {
        public Host(long uuid, Consumer<Lane> acceptor) {
            this(uuid, acceptor, null);
        }
    }

    /** Makes the fabrics of one context. Any thread may call it. */
    public interface Factory {
        /** Returns a number that no peer can predict, for a worker's uuid and ids or a region's address. */
        long newSeed();

        /** Lists every transport's devices, usable or not. */
        List<Device> devices();

        /** Lists the devices in use that can reach registered memory. */
        default List<MemoryDomain> domains() {
            return List.of();
        }

        Fabric open(Host host);
    }
}
