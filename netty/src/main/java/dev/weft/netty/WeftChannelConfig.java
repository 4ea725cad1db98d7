package dev.weft.netty;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannelConfig;
import java.util.Map;

/** A socket channel's options. Those that only tune TCP are accepted, and change nothing. */
final class WeftChannelConfig extends AbstractWeftChannelConfig<SocketChannelConfig> implements SocketChannelConfig {
    private static final Map<ChannelOption<?>, Object> DEFAULTS = Map.ofEntries(
            Map.entry(ChannelOption.SO_SNDBUF, 256 * 1024),
            Map.entry(ChannelOption.SO_RCVBUF, OptionValues.DEFAULT_RECEIVE_BUFFER),
            Map.entry(ChannelOption.SO_LINGER, -1),
            Map.entry(ChannelOption.ALLOW_HALF_CLOSURE, false),
            Map.entry(ChannelOption.TCP_NODELAY, true),
            Map.entry(ChannelOption.SO_KEEPALIVE, true),
            Map.entry(ChannelOption.SO_REUSEADDR, false),
            Map.entry(ChannelOption.IP_TOS, 0));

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
