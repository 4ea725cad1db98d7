package dev.weft.netty;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import java.util.Map;

/**
 * The options that both kinds of channel have.
 *
 * @param <C> the interface that the subclass implements, and that its setters return
 */
abstract class AbstractWeftChannelConfig<C extends ChannelConfig> extends DefaultChannelConfig {
    final OptionValues values;

    AbstractWeftChannelConfig(
            AbstractWeftChannel channel, RecvByteBufAllocator sizes, Map<ChannelOption<?>, Object> defaults) {
        super(channel, sizes);
        values = new OptionValues(defaults, channel::onOptionChanged);
    }

    abstract C self();

    @Override
    protected void autoReadCleared() {
        ((AbstractWeftChannel) channel).onAutoReadCleared();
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

    public int getReceiveBufferSize() {
        return values.get(ChannelOption.SO_RCVBUF);
    }

    public C setReceiveBufferSize(int bytes) {
        values.set(ChannelOption.SO_RCVBUF, bytes);
        return self();
    }

    public boolean isReuseAddress() {
        return values.get(ChannelOption.SO_REUSEADDR);
    }

    public C setReuseAddress(boolean enabled) {
        values.set(ChannelOption.SO_REUSEADDR, enabled);
        return self();
    }

    public C setPerformancePreferences(int connectionTime, int latency, int bandwidth) {
        return self();
    }

    // The rest only narrow the return type, as the interfaces demand.

    @Override
    public C setConnectTimeoutMillis(int millis) {
        super.setConnectTimeoutMillis(millis);
        return self();
    }

    @Override
    @Deprecated
    public C setMaxMessagesPerRead(int count) {
        super.setMaxMessagesPerRead(count);
        return self();
    }

    @Override
    public C setWriteSpinCount(int count) {
        super.setWriteSpinCount(count);
        return self();
    }

    @Override
    public C setAllocator(ByteBufAllocator allocator) {
        super.setAllocator(allocator);
        return self();
    }

    @Override
    public C setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
        super.setRecvByteBufAllocator(allocator);
        return self();
    }

    @Override
    public C setAutoRead(boolean autoRead) {
        super.setAutoRead(autoRead);
        return self();
    }

    @Override
    public C setMessageSizeEstimator(MessageSizeEstimator estimator) {
        super.setMessageSizeEstimator(estimator);
        return self();
    }

    @Override
    public C setWriteBufferWaterMark(WriteBufferWaterMark marks) {
        super.setWriteBufferWaterMark(marks);
        return self();
    }

    @Override
    public C setWriteBufferHighWaterMark(int bytes) {
        super.setWriteBufferHighWaterMark(bytes);
        return self();
    }

    @Override
    public C setWriteBufferLowWaterMark(int bytes) {
        super.setWriteBufferLowWaterMark(bytes);
        return self();
    }
}
