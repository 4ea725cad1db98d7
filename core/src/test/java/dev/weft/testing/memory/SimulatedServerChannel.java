package dev.weft.testing.memory;

import dev.weft.internal.io.ServerChannel;
import java.net.InetSocketAddress;

/** A listening socket in a {@link World}. */
final class SimulatedServerChannel extends Backlog<SimulatedChannel> implements ServerChannel {
    private final World world;
    private final SimulatedLoop loop;
    private final InetSocketAddress address;
    private final ServerChannel.Handler handler;

    SimulatedServerChannel(World world, SimulatedLoop loop, InetSocketAddress address, ServerChannel.Handler handler) {
        super(world);
        this.world = world;
        this.loop = loop;
        this.address = address;
        this.handler = handler;
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    void accept(SimulatedChannel channel) {
        handler.onAccepted(channel, channel.peer().localAddress());
    }

    @Override
    void drop(SimulatedChannel channel) {
        channel.kill();
        channel.close();
    }

    @Override
    public void kill() {
        close();
    }

    @Override
    public void close() {
        world.unbind(this);
        dropAll();
        loop.remove(this);
    }
}
