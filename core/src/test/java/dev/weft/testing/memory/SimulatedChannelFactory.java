package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.ChannelFactory;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.io.SocketOptions;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;

/** Opens sockets in a {@link World}, where every address is local. */
final class SimulatedChannelFactory implements ChannelFactory {
    private final World world;
    private final SimulatedLoop loop;

    private final class Attempt implements ChannelConnector, Source {
        private final ChannelConnector.Handler handler;
        private final InetSocketAddress target;

        /** Null if it will be refused, or never answered. */
        private SimulatedChannel channel;

        private long answerTime = world.arrival();

        Attempt(ChannelConnector.Handler handler, InetSocketAddress target) {
            this.handler = handler;
            this.target = target;
        }

        @Override
        public long readyTime() {
            return answerTime;
        }

        @Override
        public void serve() {
            SimulatedChannel connected = finish();
            if (connected == null) {
                handler.onFailed(
                        Status.CONNECTION_REFUSED.withDetail("nothing listens at " + SocketAddresses.describe(target)));
            } else {
                handler.onConnected(connected, connected.localAddress());
            }
        }

        @Override
        public void kill() {
            cancel();
        }

        @Override
        public void cancel() {
            SimulatedChannel connected = finish();
            if (connected != null) {
                connected.close();
            }
        }

        private SimulatedChannel finish() {
            SimulatedChannel connected = channel;
            channel = null;
            answerTime = World.NEVER;
            loop.remove(this);
            return connected;
        }
    }

    SimulatedChannelFactory(World world, SimulatedLoop loop) {
        this.world = world;
        this.loop = loop;
    }

    @Override
    public ChannelConnector connect(
            InetSocketAddress target,
            InetSocketAddress source,
            SocketOptions options,
            ChannelConnector.Handler handler) {
        Attempt attempt = new Attempt(handler, target);
        if (world.happens(world.conditions.connectFailureChance())) {
            if (world.happens(0.4)) {
                throw new WeftException(Status.UNREACHABLE.withDetail("injected failure of a connect"));
            }
            if (world.happens(0.5)) {
                attempt.answerTime = World.NEVER;
            }
        } else {
            synchronized (world) {
                SimulatedServerChannel server = world.server(target);
                if (server != null) {
                    InetSocketAddress local = source == null ? new InetSocketAddress(target.getAddress(), 0) : source;
                    attempt.channel = SimulatedChannel.connect(world, world.withPort(local), target);
                    server.offer(attempt.channel.peer());
                }
            }
        }
        loop.add(attempt);
        return attempt;
    }

    @Override
    public ServerChannel listen(
            InetSocketAddress address, boolean reuseAddress, SocketOptions options, ServerChannel.Handler handler) {
        SimulatedServerChannel server = new SimulatedServerChannel(world, loop, world.withPort(address), handler);
        world.bind(server);
        loop.add(server);
        return server;
    }
}
