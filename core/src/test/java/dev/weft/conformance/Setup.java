package dev.weft.conformance;

import dev.weft.Config;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.transport.verbs.SimulatedRdma;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What one run of a conformance test uses. These system properties adapt the suite:
 *
 * <ul>
 *   <li>{@code weft.transports}: values of {@code UCX_TLS}, between commas, each of which must also be the name of the
 *       lane. In {@code rc_verbs+tcp}, the transports after the first are allowed but not expected. {@code tcp6} is TCP
 *       over IPv6, {@code memory} is TCP on simulated sockets, and {@code rdma} is {@code rc_verbs} on a simulated device.
 *       {@code mailbox+cma} forces cross-memory attach on, and runs all that {@code mailbox} does.
 *   <li>{@code weft.repeats}: which runs are repeated with a secret or with resuming: {@code none}, {@code some}, {@code most} (in
 *       {@code bin/check --all}) or {@code all}; or {@code only}, for all with a secret and no others. The default is {@code some},
 *       or {@code none} if the transports are given.
 *   <li>{@code weft.adapter}: the simulated adapter, such as {@code IRDMA}. By default it depends on the test's name.
 *   <li>{@code weft.oneWay}: if true, each test connects only in the first of its ways, for a slow machine.
 *   <li>{@code weft.host}: the address that listeners bind, by default 127.0.0.1.
 *   <li>{@code weft.patience}: the seconds that a test waits for anything, by default 30.
 * </ul>
 *
 * Other settings, such as {@code UCX_NET_DEVICES}, come from the environment.
 */
record Setup(String transport, Way way, List<String> settings) {
    static final String SECRET = "WEFT_SECRET=" + Claimant.SECRET;

    static final String RESUMING = "WEFT_RESUME_TIMEOUT=500ms";
    static final String SELF = "self";
    static final String MAILBOX = "mailbox";
    static final String CROSS_MEMORY = "mailbox+cma";
    static final String TCP = "tcp";
    static final String TCP6 = "tcp6";
    static final String MEMORY = "memory";
    static final String RDMA = "rdma";

    static final boolean PORTABLE = !NativeAccess.AVAILABLE;
    static final boolean ONE_WAY = Boolean.getBoolean("weft.oneWay");
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("weft.patience", 30));

    /** The same on every transport, so that a test knows which protocol a length takes. */
    static final int RENDEZVOUS_THRESHOLD = 96 * 1024;

    private static final String CHOSEN = System.getProperty("weft.transports", "");

    /** A plain {@code bin/check} runs a test on a variant of a transport, or by both ways, only where that is its subject. */
    static final boolean BRIEF = CHOSEN.isEmpty() && !Boolean.getBoolean("weft.all");

    private static final InetAddress IPV6_LOOPBACK = InetAddress.ofLiteral("::1");

    /** How two workers are connected. */
    enum Way {
        LISTENER,
        ADDRESS
    }

    static boolean isVariant(String transport) {
        return transport.equals(TCP6) || transport.equals(CROSS_MEMORY);
    }

    static boolean isNarrowed() {
        return !CHOSEN.isEmpty();
    }

    static List<String> transports() {
        if (isNarrowed()) {
            return List.of(CHOSEN.split(",", -1));
        }
        if (PORTABLE) {
            return List.of(SELF, TCP);
        }
        return Stream.of(SELF, MAILBOX, CROSS_MEMORY, TCP, TCP6, MEMORY, RDMA)
                .filter(transport -> !transport.equals(TCP6) || hasIpv6())
                .toList();
    }

    boolean isEncrypted() {
        return lane().equals(TCP) && config().isSecured();
    }

    boolean isResuming() {
        return settings.contains(RESUMING);
    }

    Setup with(String... more) {
        return new Setup(
                transport,
                way,
                Stream.concat(settings.stream(), Stream.of(more)).toList());
    }

    /** Returns the name that the endpoints' lane must have. */
    String lane() {
        return switch (transport) {
            case TCP6, MEMORY -> TCP;
            case RDMA -> SimulatedRdma.TRANSPORT;
            default -> transport.split("\\+", -1)[0];
        };
    }

    InetSocketAddress anyPort() {
        InetAddress host = InetAddress.ofLiteral(System.getProperty("weft.host", "127.0.0.1"));
        return new InetSocketAddress(transport.equals(TCP6) ? IPV6_LOOPBACK : host, 0);
    }

    Config config() {
        Config config = Config.fromEnvironment().with("UCX_RNDV_THRESH", Integer.toString(RENDEZVOUS_THRESHOLD));
        if (System.getenv("UCX_NET_DEVICES") == null && lane().equals(TCP)) {
            config = config.with("UCX_NET_DEVICES", "lo");
        }
        config = switch (transport) {
            case MEMORY -> config;
            case CROSS_MEMORY -> config.with("UCX_TLS", MAILBOX).with("WEFT_CROSS_MEMORY", "y");
            case RDMA ->
                config.with("UCX_TLS", lane())
                        .with("WEFT_ALLOW_UNENCRYPTED", lane())
                        // Without a shared receive queue, the default has room for only 64 lanes.
                        .with("WEFT_RDMA_RECEIVE_BUFFERS", "16384");
            case TCP6 -> config.with("UCX_TLS", TCP).with("UCX_TCP_AF_PRIO", "inet6");
            default -> config.with("UCX_TLS", transport.replace('+', ','));
        };
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            config = config.with(parts[0], parts[1]);
        }
        return config;
    }

    @Override
    public String toString() {
        String name = transport + " by " + way.name().toLowerCase(Locale.ROOT);
        return settings.isEmpty() ? name : name + " " + settings.toString().replace(SECRET, "secured");
    }

    private static boolean hasIpv6() {
        try {
            return NetworkInterface.getByInetAddress(IPV6_LOOPBACK) != null;
        } catch (SocketException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
