package dev.weft.internal.transport.tcp;

import dev.weft.internal.config.Keys;
import dev.weft.internal.config.PortRange;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;

/** The settings of TCP, read once, and how they apply to a socket. */
final class TcpOptions {
    private static final int LONGEST_KEEPALIVE_SECONDS = 32_767;
    private static final int FEWEST_PROBES = 3;
    private static final int MOST_PROBES = 127;

    final Settings settings;
    final int sendLimit;
    final int sendLimitToWeft;
    final int receiveLimit;
    final boolean gathers;
    final PortRange ports;
    final long connectTimeout;
    final long closeTimeout;
    final long peerTimeout;
    private final long sendBuffer;
    private final long receiveBuffer;
    private final boolean keepAlive;
    private final int idleSeconds;
    private final int intervalSeconds;
    private final int probes;

    TcpOptions(Settings settings) {
        this.settings = settings;
        sendLimit = Math.toIntExact(settings.get(TcpKeys.TX_SEG_SIZE));
        sendLimitToWeft = TcpKeys.withHeaders(sendLimit);
        receiveLimit = TcpKeys.withHeaders(settings.get(TcpKeys.RX_SEG_SIZE));
        gathers = settings.get(TcpKeys.GATHER);
        ports = settings.get(TcpKeys.PORT_RANGE);
        connectTimeout = settings.get(Keys.CONNECT_TIMEOUT);
        closeTimeout = settings.get(Keys.CLOSE_TIMEOUT);
        peerTimeout = settings.get(Keys.PEER_TIMEOUT);
        sendBuffer = settings.get(TcpKeys.SNDBUF);
        receiveBuffer = settings.get(TcpKeys.RCVBUF);

        // By default an idle connection waits half the peer timeout, and probes through the other half.
        long idle = settings.get(TcpKeys.KEEPIDLE);
        long interval = settings.get(TcpKeys.KEEPINTVL);
        long count = settings.get(TcpKeys.KEEPCNT);
        keepAlive = idle != Setting.INFINITE
                && interval != Setting.INFINITE
                && count != Setting.INFINITE
                && (idle != Setting.AUTO || peerTimeout != Setting.INFINITE);
        idleSeconds = seconds(idle == Setting.AUTO ? peerTimeout / 2 : idle);
        intervalSeconds = seconds(interval == Setting.AUTO ? peerTimeout / 10 : interval);
        long fitting = (TimeUnit.NANOSECONDS.toSeconds(peerTimeout) - idleSeconds) / intervalSeconds;
        probes = count == Setting.AUTO ? Math.clamp(fitting, FEWEST_PROBES, MOST_PROBES) : (int) count;
    }

    /** Opens a socket for connecting to, or listening on, this address. Accepted sockets inherit its options. */
    int openSocket(InetAddress address) {
        int socket = Sockets.open(InetSockets.family(address), Sockets.SOCK_STREAM);
        if (socket < 0) {
            return socket;
        }
        TcpSockets.sendWithoutDelay(socket, true);
        if (address.isLoopbackAddress()) {
            TcpSockets.sendUnpaced(socket);
        }
        if (keepAlive) {
            TcpSockets.keepAlive(socket, idleSeconds, intervalSeconds, probes);
        }
        if (sendBuffer != Setting.AUTO) {
            TcpSockets.setSendBuffer(socket, (int) sendBuffer);
        }
        if (receiveBuffer != Setting.AUTO) {
            TcpSockets.setReceiveBuffer(socket, (int) receiveBuffer);
        }
        return socket;
    }

    /** Keeps probes frequent enough for {@link Liveness}. Set any sooner, this would also cut connecting short. */
    void tuneConnected(int socket) {
        TcpSockets.limitBackoff(socket, Math.clamp(TimeUnit.NANOSECONDS.toMillis(peerTimeout / 4), 1_000, 120_000));
    }

    private static int seconds(long nanos) {
        return Math.clamp(TimeUnit.NANOSECONDS.toSeconds(nanos), 1, LONGEST_KEEPALIVE_SECONDS);
    }
}
