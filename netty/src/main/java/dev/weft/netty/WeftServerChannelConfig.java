package dev.weft.netty;

import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.NetUtil;
import java.util.Map;

/** A server socket channel's options. */
final class WeftServerChannelConfig extends AbstractWeftChannelConfig<ServerSocketChannelConfig>
        implements ServerSocketChannelConfig {
    private static final Map<ChannelOption<?>, Object> DEFAULTS = Map.ofEntries(
            Map.entry(ChannelOption.SO_BACKLOG, NetUtil.SOMAXCONN),
            Map.entry(ChannelOption.SO_RCVBUF, OptionValues.DEFAULT_RECEIVE_BUFFER),
            Map.entry(ChannelOption.SO_REUSEADDR, true),
            Map.entry(WeftChannelOption.PLAIN_CLIENTS, true),
            Map.entry(WeftChannelOption.PLAIN_CLIENT_SILENCE_MILLIS, 1000));

    WeftServerChannelConfig(WeftServerChannel channel) {
        super(channel, new ServerChannelRecvByteBufAllocator(), DEFAULTS);
    }

    @Override
    ServerSocketChannelConfig self() {
        return this;
    }

    @Override
    public int getBacklog() {
        return values.get(ChannelOption.SO_BACKLOG);
    }

    @Override
    public ServerSocketChannelConfig setBacklog(int clients) {
        values.set(ChannelOption.SO_BACKLOG, clients);
        return this;
    }
}
