package dev.weft.testing.memory;

import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.PendingOutput;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A socket in a {@link World} that belongs to no worker, so a test can send any bytes on it. */
public final class BareSocket implements AutoCloseable {
    private static final int READ_LENGTH = 8192;

    private final World world;
    private final SimulatedLoop loop;
    private final PendingOutput output = new PendingOutput();
    private SimulatedServerChannel server;
    private ByteChannel channel;
    private boolean ended;

    public BareSocket(World world) {
        this.world = world;
        loop = new SimulatedLoop(world);
    }

    public void connect(InetSocketAddress target) {
        SimulatedChannel near =
                SimulatedChannel.connect(world, world.withPort(new InetSocketAddress(target.getAddress(), 0)), target);
        world.server(target).offer(near.peer());
        channel = near;
    }

    /** Returns the address at which it takes one connection, during {@link #exchange}. */
    public InetSocketAddress listen() {
        InetSocketAddress address = world.withPort(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server = new SimulatedServerChannel(world, loop, address, new ServerChannel.Handler() {
            @Override
            public void onAccepted(ByteChannel accepted, InetSocketAddress from) {
                channel = accepted;
                server.close();
            }

            @Override
            public boolean hasRoom() {
                return true;
            }

            @Override
            public void onStalled(String reason) {
                throw world.violation(reason);
            }
        });
        world.bind(server);
        loop.add(server);
        return address;
    }

    public void send(byte[] bytes) {
        output.add(bytes);
    }

    /** Writes what the socket takes, and returns what has arrived. */
    public byte[] exchange() {
        loop.poll();
        if (channel == null) {
            return new byte[0];
        }
        output.writeTo(channel);
        try (Scratch bytes = Scratch.of(READ_LENGTH)) {
            long count = channel.read(bytes.address(), READ_LENGTH);
            ended |= count < 0;
            return Memory.getBytes(bytes.address(), (int) Math.max(0, count));
        }
    }

    /** Tells whether the other end has closed. */
    public boolean hasEnded() {
        return ended;
    }

    public void shutdownOutput() {
        if (channel != null) {
            channel.shutdownOutput();
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
        if (channel != null) {
            channel.close();
            channel = null;
        }
    }
}
