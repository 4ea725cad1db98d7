package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import java.net.InetSocketAddress;

/** One end of a call in a {@link World}. */
final class MemoryCall implements ControlConnection, Source {
    private static final int LONGEST_MESSAGE = 2048;

    private final World world;
    private final MemoryLoop loop;
    private final Socket socket;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private Events events;
    private long answerTime;
    private boolean detached;

    /** Makes a call that reports being connected at {@code answerTime}, which may be never. */
    MemoryCall(
            World world,
            MemoryLoop loop,
            Socket socket,
            InetSocketAddress local,
            InetSocketAddress remote,
            long answerTime) {
        this.world = world;
        this.loop = loop;
        this.socket = socket;
        this.local = local;
        this.remote = remote;
        this.answerTime = answerTime;
        loop.calls.add(this);
    }

    @Override
    public void bind(Events events) {
        this.events = events;
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public void send(int status, byte[] data) {
        if (data.length > LONGEST_MESSAGE) {
            throw world.violation("a call message of " + data.length + " bytes");
        }
        if (!detached) {
            write(status, data.clone());
        }
    }

    @Override
    public void finish() {
        if (!detached) {
            socket.finish(Status.CONNECTION_RESET);
        }
    }

    @Override
    public Detached detach() {
        unbind();
        return new Detached() {
            @Override
            public ControlConnection attach(ConnectionManager connectionManager) {
                MemoryLoop target = ((MemorySwitchboard) connectionManager).loop;
                return new MemoryCall(world, target, socket, local, remote, World.NEVER);
            }

            @Override
            public void reject(int status) {
                write(status, new byte[0]);
                socket.close();
            }
        };
    }

    @Override
    public Lane toLane() {
        unbind();
        return new MemoryLane(world, loop, socket, 0);
    }

    @Override
    public long due() {
        if (detached) {
            return World.NEVER;
        }
        return answerTime != World.NEVER ? answerTime : socket.due();
    }

    @Override
    public int serve() {
        if (due() > world.now()) {
            return 0;
        }
        Packet packet = socket.peek();
        if (answerTime != World.NEVER) {
            answerTime = World.NEVER;
            events.onConnected();
        } else if (packet != null && packet.id() == Packet.CALL_MESSAGE) {
            socket.consume();
            events.onMessage((int) packet.number(), packet.body());
        } else {
            Status end = packet == null ? socket.end() : Status.PROTOCOL_ERROR.withDetail("a frame arrived on a call");
            close();
            events.onClosed(end);
        }
        return 1;
    }

    @Override
    public void kill() {
        socket.sever(Status.CONNECTION_RESET.withDetail("this process was killed"));
    }

    @Override
    public void close() {
        if (!detached) {
            unbind();
            socket.close();
        }
    }

    private void write(int status, byte[] data) {
        if (world.loses(Packet.CALL_MESSAGE)) {
            socket.sever(Status.IO_ERROR.withDetail("injected failure of a call message"));
        }
        socket.write(Packet.CALL_MESSAGE, status, data, data.length);
    }

    private void unbind() {
        if (detached) {
            throw world.violation("a call was used after it had ended");
        }
        detached = true;
        loop.calls.remove(this);
    }
}
