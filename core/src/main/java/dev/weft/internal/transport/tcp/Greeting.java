package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import java.net.InetSocketAddress;

/** An accepted data socket, until its magic and CONN request have arrived. It reads nothing beyond them. */
final class Greeting implements EpollEventLoop.Handler, WaitingRoom.Guest {
    private final Network network;
    private final DataPort port;
    private final int socket;
    private final InetSocketAddress from;
    private final Watch watch;
    private final Scratch bytes;
    private final Resources.Entry memory;
    private int arrived;
    private int length = TcpFrames.SHORTEST_GREETING;

    /** @throws WeftException if the socket cannot be watched */
    Greeting(Network network, DataPort port, int socket, InetSocketAddress from) {
        this.network = network;
        this.port = port;
        this.socket = socket;
        this.from = from;
        bytes = Scratch.of(TcpFrames.LONGEST_GREETING);
        memory = network.poller.resources().add(bytes::close);
        try {
            watch = network.poller.watch(socket, EpollEventLoop.READABLE, this).owning(TcpSockets::close);
        } catch (WeftException refused) {
            memory.release();
            throw refused;
        }
    }

    void start() {
        network.greetings.add(this);
        network.waitingRoom.enter(this);
        onReady(EpollEventLoop.READABLE);
    }

    @Override
    public void onReady(int ready) {
        long count = Sockets.receive(socket, bytes.address() + arrived, length - arrived);
        if (count <= 0) {
            if (!Errno.isTransient(count)) {
                drop("it ended before its greeting did");
            }
            return;
        }
        arrived += (int) count;
        if (!isPlausible()) {
            drop("it does not speak UCX's protocol");
        } else if (arrived == length) {
            finish();
        }
    }

    /** Checks each field as soon as it is there, and learns the greeting's length. */
    private boolean isPlausible() {
        long frame = bytes.address() + Long.BYTES;
        if (arrived >= Long.BYTES && Memory.getLong(bytes.address()) != TcpFrames.MAGIC) {
            return false;
        }
        if (arrived < TcpFrames.GREETING_BODY_OFFSET) {
            return true;
        }
        length = TcpFrames.GREETING_BODY_OFFSET + TcpFrames.length(frame);
        return TcpFrames.id(frame) == TcpFrames.CONNECTION
                && (length == TcpFrames.SHORTEST_GREETING || length == TcpFrames.LONGEST_GREETING)
                && (arrived < length || Memory.getInt(frame + TcpFrames.HEADER_LENGTH) == TcpFrames.REQUEST);
    }

    private void finish() {
        long body = bytes.address() + TcpFrames.GREETING_BODY_OFFSET;
        if ((Memory.getByte(body + TcpFrames.KEYED_OFFSET) & 1) != 0) {
            TcpLane lane = port.laneFor(Memory.getLong(body + TcpFrames.KEY_OFFSET));
            if (lane == null) {
                drop("its key is unknown");
            } else {
                leave();
                lane.opening().accept(socket, from, true);
            }
        } else {
            leave();
            TcpLane lane = new TcpLane(network);
            lane.opening().accept(socket, from, false);
            network.host.acceptor().accept(lane);
        }
    }

    @Override
    public void evict(Status reason) {
        drop(reason.detail());
    }

    /** Health checks and port scans end here, so this is no warning. */
    private void drop(String reason) {
        if (network.log.isDebugEnabled()) {
            network.log.debug("Dropped a connection from " + Failures.describe(from) + ": " + reason);
        }
        close();
    }

    void close() {
        leave();
        TcpSockets.close(socket);
    }

    private void leave() {
        network.greetings.remove(this);
        network.waitingRoom.leave(this);
        watch.forget();
        memory.release();
    }
}
