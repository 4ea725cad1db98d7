package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import java.nio.ByteBuffer;
import java.util.List;

/** Dials and accepts {@link MemoryLane}s. Every peer has two routes, so that a failed dial has a next one to try. */
final class MemoryTransport implements Transport {
    private static final int CHECKSUM = TransportAddress.checksum(World.TRANSPORT);

    private final World world;
    private final MemoryLoop loop;
    private final long uuid;
    private final Backlog backlog;

    MemoryTransport(World world, MemoryLoop loop, Fabric.Host host) {
        this.world = world;
        this.loop = loop;
        this.uuid = host.uuid();
        this.backlog =
                new Backlog(world, entry -> host.acceptor().accept(new MemoryLane(world, loop, entry.socket(), 0)));
        loop.lanes.add(backlog);
    }

    @Override
    public String name() {
        return World.TRANSPORT;
    }

    @Override
    public List<TransportAddress> addresses() {
        world.publish(uuid, this);
        byte[] port = ByteBuffer.allocate(Long.BYTES).putLong(uuid).array();
        return List.of(new TransportAddress(CHECKSUM, new byte[0], port));
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        for (TransportAddress address : peer.addresses()) {
            if (address.checksum() == CHECKSUM && address.port().length == Long.BYTES) {
                long target = ByteBuffer.wrap(address.port()).getLong();
                return List.of(new Way("memory first", target), new Way("memory second", target));
            }
        }
        throw new WeftException(Status.UNREACHABLE.withDetail("the peer is not in an in-memory world"));
    }

    @Override
    public int progress() {
        return loop.lanes.serve();
    }

    @Override
    public boolean arm() {
        return loop.lanes.due() > world.now();
    }

    @Override
    public void close() {
        world.withdraw(uuid);
        loop.lanes.close();
    }

    private final class Way implements Route {
        private final String description;
        private final long target;

        Way(String description, long target) {
            this.description = description;
            this.target = target;
        }

        @Override
        public String description() {
            return description;
        }

        @Override
        public Lane connect() {
            boolean fails = world.happens(world.conditions.dialFailureChance());
            if (fails && world.happens(0.5)) {
                throw new WeftException(Status.UNREACHABLE.withDetail("injected failure of a dial"));
            }
            Socket socket = Socket.connect(world);
            MemoryTransport peer = fails ? null : world.transport(target);
            if (peer != null && peer.backlog.offer(socket.peer(), null, null)) {
                return new MemoryLane(world, loop, socket, world.arrival());
            }
            socket.sever(Status.UNREACHABLE.withDetail("nobody answers"));
            socket.peer().close();
            return new MemoryLane(world, loop, socket, World.NEVER);
        }
    }
}
