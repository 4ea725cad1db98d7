package dev.weft.netty;

import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.util.function.Predicate;

/** The options by which Weft's channels get along with plain TCP. Set them before binding or connecting. */
public final class WeftChannelOption {
    /**
     * Whether a {@link WeftServerChannel} also serves plain TCP clients. The default is true, unless the settings are secured. On
     * a secured server, true lets anyone in who reaches the port.
     */
    public static final ChannelOption<Boolean> PLAIN_CLIENTS = option("PLAIN_CLIENTS");

    /**
     * How long a server waits for a client's first bytes before it takes it for a plain one: 1000 by default, and at least 50.
     * Lower it if the server speaks first in your protocol, since each plain client then waits this long.
     */
    public static final ChannelOption<Integer> PLAIN_CLIENT_SILENCE_MILLIS = option("PLAIN_CLIENT_SILENCE_MILLIS");

    /**
     * Whether a {@link WeftChannel} connects again by plain TCP if the server turns out not to be Weft's. The default is false. The
     * answer is remembered for a minute. A secured client never falls back.
     */
    public static final ChannelOption<Boolean> PLAIN_FALLBACK = option("PLAIN_FALLBACK");

    /** How long a client that may fall back waits for Weft's answer: 2000 by default. */
    public static final ChannelOption<Integer> PLAIN_FALLBACK_MILLIS = option("PLAIN_FALLBACK_MILLIS");

    /**
     * The servers with which a {@link WeftChannel} tries Weft at all: by default, every one. It reaches the others by plain TCP at
     * once, even if it is secured, and they never see a byte of Weft's.
     */
    public static final ChannelOption<Predicate<InetSocketAddress>> WEFT_SERVERS = option("WEFT_SERVERS");

    private WeftChannelOption() {}

    private static <T> ChannelOption<T> option(String name) {
        return ChannelOption.valueOf(WeftChannelOption.class, name);
    }
}
