package dev.weft.netty;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannelConfig;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.function.Predicate;

/** A socket channel's options. Those that only tune TCP change nothing, unless the connection is plain. */
final class WeftChannelConfig extends AbstractWeftChannelConfig<SocketChannelConfig> implements SocketChannelConfig {
    private static final Map<ChannelOption<?>, Object> DEFAULTS = Map.ofEntries(
            Map.entry(ChannelOption.SO_SNDBUF, 256 * 1024),
            Map.entry(ChannelOption.SO_RCVBUF, OptionValues.DEFAULT_RECEIVE_BUFFER),
            Map.entry(ChannelOption.SO_LINGER, -1),
            Map.entry(ChannelOption.ALLOW_HALF_CLOSURE, false),
            Map.entry(ChannelOption.TCP_NODELAY, true),
            Map.entry(ChannelOption.SO_KEEPALIVE, true),
            Map.entry(ChannelOption.SO_REUSEADDR, false),
            Map.entry(ChannelOption.IP_TOS, 0),
            Map.entry(WeftChannelOption.PLAIN_FALLBACK, false),
            Map.entry(WeftChannelOption.PLAIN_FALLBACK_MILLIS, 2000),
            Map.entry(WeftChannelOption.WEFT_SERVERS, (Predicate<InetSocketAddress>) _ -> true));

    WeftChannelConfig(WeftChannel channel) {
        super(channel, new AdaptiveRecvByteBufAllocator(), DEFAULTS);
    }

    @Override
    SocketChannelConfig self() {
        return this;
    }

    @Override
    public int getSendBufferSize() {
        return values.get(ChannelOption.SO_SNDBUF);
    }

    @Override
    public SocketChannelConfig setSendBufferSize(int bytes) {
        values.set(ChannelOption.SO_SNDBUF, bytes);
        return this;
    }

    @Override
    public int getSoLinger() {
        return values.get(ChannelOption.SO_LINGER);
    }

    @Override
    public SocketChannelConfig setSoLinger(int seconds) {
        values.set(ChannelOption.SO_LINGER, seconds);
        return this;
    }

    @Override
    public boolean isAllowHalfClosure() {
        return values.get(ChannelOption.ALLOW_HALF_CLOSURE);
    }

    @Override
    public SocketChannelConfig setAllowHalfClosure(boolean allowed) {
        values.set(ChannelOption.ALLOW_HALF_CLOSURE, allowed);
        return this;
    }

    @Override
    public boolean isTcpNoDelay() {
        return values.get(ChannelOption.TCP_NODELAY);
    }

    @Override
    public SocketChannelConfig setTcpNoDelay(boolean enabled) {
        values.set(ChannelOption.TCP_NODELAY, enabled);
        return this;
    }

    @Override
    public boolean isKeepAlive() {
        return values.get(ChannelOption.SO_KEEPALIVE);
    }

    @Override
    public SocketChannelConfig setKeepAlive(boolean enabled) {
        values.set(ChannelOption.SO_KEEPALIVE, enabled);
        return this;
    }

    @Override
    public int getTrafficClass() {
        return values.get(ChannelOption.IP_TOS);
    }

    @Override
    public SocketChannelConfig setTrafficClass(int trafficClass) {
        values.set(ChannelOption.IP_TOS, trafficClass);
        return this;
    }

    @Override
    public SocketChannelConfig setAutoClose(boolean autoClose) {
        super.setAutoClose(autoClose);
        return this;
    }
}
