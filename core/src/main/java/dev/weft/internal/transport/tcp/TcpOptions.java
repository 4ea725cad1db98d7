package dev.weft.internal.transport.tcp;

import dev.weft.internal.config.Keys;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.SocketOptions;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The settings of TCP, read once. Times are in nanoseconds. */
final class TcpOptions {
    private static final int LONGEST_KEEPALIVE_SECONDS = 32_767;
    private static final int FEWEST_PROBES = 3;
    private static final int MOST_PROBES = 127;

    final Settings settings;
    final int sendLimit;
    final int sendLimitToWeft;
    final int receiveLimit;
    final boolean allowsNagle;
    final PortRange ports;
    final long connectTimeout;
    final long closeTimeout;
    final long peerTimeout;
    final SocketOptions socket;

    TcpOptions(Settings settings, Host host) {
        this.settings = settings;
        sendLimit = Math.toIntExact(settings.get(TcpKeys.TX_SEG_SIZE));
        sendLimitToWeft = TcpKeys.withHeaders(sendLimit);
        receiveLimit = TcpKeys.withHeaders(settings.get(TcpKeys.RX_SEG_SIZE));
        allowsNagle = settings.get(TcpKeys.GATHER) && host.canAcknowledgePromptly();
        ports = settings.get(TcpKeys.PORT_RANGE);
        connectTimeout = settings.get(Keys.CONNECT_TIMEOUT);
        closeTimeout = settings.get(Keys.CLOSE_TIMEOUT);
        peerTimeout = settings.get(Keys.PEER_TIMEOUT);
        socket = new SocketOptions(
                keepAlive(settings, peerTimeout),
                bytes(settings.get(TcpKeys.SNDBUF)),
                bytes(settings.get(TcpKeys.RCVBUF)));
    }

    /** By default an idle connection waits for half the peer timeout, and probes during the other half. */
    private static SocketOptions.@Nullable KeepAlive keepAlive(Settings settings, long peerTimeout) {
        long idle = settings.get(TcpKeys.KEEPIDLE);
        long interval = settings.get(TcpKeys.KEEPINTVL);
        long count = settings.get(TcpKeys.KEEPCNT);
        if (idle == Setting.INFINITE
                || interval == Setting.INFINITE
                || count == Setting.INFINITE
                || (idle == Setting.AUTO && peerTimeout == Setting.INFINITE)) {
            return null;
        }
        int idleSeconds = seconds(idle == Setting.AUTO ? peerTimeout / 2 : idle);
        int intervalSeconds = seconds(interval == Setting.AUTO ? peerTimeout / 10 : interval);
        long fitting = (TimeUnit.NANOSECONDS.toSeconds(peerTimeout) - idleSeconds) / intervalSeconds;
        int probes = count == Setting.AUTO ? Math.clamp(fitting, FEWEST_PROBES, MOST_PROBES) : (int) count;
        return new SocketOptions.KeepAlive(idleSeconds, intervalSeconds, probes);
    }

    private static OptionalInt bytes(long setting) {
        return setting == Setting.AUTO ? OptionalInt.empty() : OptionalInt.of((int) setting);
    }

    private static int seconds(long nanos) {
        return Math.clamp(TimeUnit.NANOSECONDS.toSeconds(nanos), 1, LONGEST_KEEPALIVE_SECONDS);
    }
}
