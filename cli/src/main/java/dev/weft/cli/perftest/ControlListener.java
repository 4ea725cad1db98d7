package dev.weft.cli.perftest;

import dev.weft.Config;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A port that takes one control connection. */
interface ControlListener extends Closeable {
    /**
     * Listens in the way that the settings require.
     *
     * @throws java.net.BindException if the address cannot be had
     */
    static ControlListener open(InetSocketAddress address, Config config) throws IOException {
        return config.isSecured() ? new SecuredListener(address, config) : new PlainListener(address);
    }

    int port();

    /** Returns null if no client comes in this time. The connection outlives the listener. */
    @Nullable
    SocketControl accept(Duration timeout) throws IOException;
}
