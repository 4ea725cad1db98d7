package dev.weft.netty;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannelConfig;
import java.util.Map;

/** A socket channel's options. Those that only tune TCP are accepted, and change nothing. */
final class WeftChannelConfig extends DefaultChannelConfig implements SocketChannelConfig {
    private static final Map<ChannelOption<?>, Object> DEFAULTS = Map.ofEntries(
            Map.entry(ChannelOption.SO_SNDBUF, 256 * 1024),
            Map.entry(ChannelOption.SO_RCVBUF, OptionValues.DEFAULT_RECEIVE_BUFFER),
            Map.entry(ChannelOption.SO_LINGER, -1),
            Map.entry(ChannelOption.ALLOW_HALF_CLOSURE, false),
            Map.entry(ChannelOption.TCP_NODELAY, true),
            Map.entry(ChannelOption.SO_KEEPALIVE, true),
            Map.entry(ChannelOption.SO_REUSEADDR, false),
            Map.entry(ChannelOption.IP_TOS, 0));

    private final OptionValues values = new OptionValues(DEFAULTS);

    WeftChannelConfig(WeftChannel channel) {
        super(channel);
    }

    @Override
    protected void autoReadCleared() {
        ((WeftChannel) channel).onAutoReadCleared();
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        return values.addTo(super.getOptions());
    }

    @Override
    public <T> T getOption(ChannelOption<T> option) {
        return values.has(option) ? values.get(option) : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (!values.has(option)) {
            return super.setOption(option, value);
        }
        values.set(option, value);
        return true;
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
    public int getReceiveBufferSize() {
        return values.get(ChannelOption.SO_RCVBUF);
    }

    @Override
    public SocketChannelConfig setReceiveBufferSize(int bytes) {
        values.set(ChannelOption.SO_RCVBUF, bytes);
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
    public boolean isReuseAddress() {
        return values.get(ChannelOption.SO_REUSEADDR);
    }

    @Override
    public SocketChannelConfig setReuseAddress(boolean enabled) {
        values.set(ChannelOption.SO_REUSEADDR, enabled);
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
    public SocketChannelConfig setPerformancePreferences(int connectionTime, int latency, int bandwidth) {
        return this;
    }

    // The rest only narrow the return type, as the interface demands.

    @Override
    public SocketChannelConfig setConnectTimeoutMillis(int millis) {
        super.setConnectTimeoutMillis(millis);
        return this;
    }

    @Override
    @Deprecated
    public SocketChannelConfig setMaxMessagesPerRead(int count) {
        super.setMaxMessagesPerRead(count);
        return this;
    }

    @Override
    public SocketChannelConfig setWriteSpinCount(int count) {
        super.setWriteSpinCount(count);
        return this;
    }

    @Override
    public SocketChannelConfig setAllocator(ByteBufAllocator allocator) {
        super.setAllocator(allocator);
        return this;
    }

    @Override
    public SocketChannelConfig setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
        super.setRecvByteBufAllocator(allocator);
        return this;
    }

    @Override
    public SocketChannelConfig setAutoRead(boolean autoRead) {
        super.setAutoRead(autoRead);
        return this;
    }

    @Override
    public SocketChannelConfig setMessageSizeEstimator(MessageSizeEstimator estimator) {
        super.setMessageSizeEstimator(estimator);
        return this;
    }

    @Override
    public SocketChannelConfig setWriteBufferWaterMark(WriteBufferWaterMark marks) {
        super.setWriteBufferWaterMark(marks);
        return this;
    }

    @Override
    public SocketChannelConfig setAutoClose(boolean autoClose) {
        super.setAutoClose(autoClose);
        return this;
    }
}
