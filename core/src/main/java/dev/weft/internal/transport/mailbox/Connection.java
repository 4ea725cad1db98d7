package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Throttle;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.transport.ring.PageAllocator;
import dev.weft.internal.transport.ring.RingConnection;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.transport.ring.RingLayout;
import org.jspecify.annotations.Nullable;

/** One lane's mapping and socket. A zero byte on the socket is a bell, and its hang-up is the peer's end or death. */
final class Connection implements RingConnection, PageAllocator, EpollEventLoop.Handler {
    private static final long TRIM_INTERVAL_NANOS = 1_000_000_000;

    private final Office office;
    private final int socket;
    private final RingLane lane;
    private final EpollEventLoop.Alarm trimming;
    private final Resources.Entry socketAndMapping;
    private final Throttle hangUpChecks = new Throttle();
    private @Nullable Watch watch;
    private @Nullable Dial dial;
    private @Nullable PeerMemory peerMemory;
    private boolean hungUp;

    /**
     * Maps a file, which stays the caller's, and takes over a socket.
     *
     * @throws WeftException if there is no memory; the socket then stays the caller's too
     */
    Connection(Office office, int socket, int file, RingLayout layout, int side) {
        this.office = office;
        this.socket = socket;
        long base = map(file, layout);
        this.socketAndMapping = office.poller().resources().add(() -> {
            Descriptors.close(socket);
            Mappings.unmap(base, layout.length());
        });
        this.lane = office.lanes().add(layout, base, side, this, this);
        this.trimming = office.poller().alarm(this::trim);
    }

    private static long map(int file, RingLayout layout) {
        long base = Mappings.mapShared(file, layout.length(), true);
        long result = base < 0 ? base : Mappings.populate(base, RingLayout.RESIDENT_LENGTH);
        if (result < 0) {
            if (base >= 0) {
                Mappings.unmap(base, layout.length());
            }
            throw new WeftException(Errno.status("cannot map " + layout.length() + " bytes of shared memory", result));
        }
        return base;
    }

    RingLane lane() {
        return lane;
    }

    /** Has a dial that is still under way cancelled if the lane closes. */
    void await(Dial pending) {
        dial = pending;
    }

    /**
     * Starts listening to the connected socket.
     *
     * @throws WeftException if it cannot be watched
     */
    void start(int process) {
        dial = null;
        peerMemory = process == 0 ? null : new ProcessMemory(process);
        watch = office.poller().watch(socket, EpollEventLoop.READABLE, this);
    }

    @Override
    public void onReady(int events) {
        long count = Sockets.receive(socket, office.inbox(), Office.INBOX_LENGTH);
        if (count == 0 || count == -Errno.ECONNRESET) {
            end(Status.CONNECTION_RESET.withDetail("the peer has closed its mailbox or died"));
        } else if (count < 0 && !Errno.isTransient(count)) {
            end(Errno.status("cannot read the mailbox's socket", count));
        }
        for (int index = 0; index < count; index++) {
            int code = Memory.getByte(office.inbox() + index);
            if (code != 0) {
                end(Refusal.statusOf(code));
                break;
            }
        }
        lane.activate();
    }

    @Override
    public void ringDoorbell() {
        long result = Sockets.send(socket, office.bell(), 1);
        // A full socket has bells enough, and a hang-up is reported by reading.
        if (result < 0 && result != -Errno.EAGAIN && result != -Errno.EPIPE && result != -Errno.ECONNRESET) {
            end(Errno.status("cannot wake the peer", result));
        }
    }

    @Override
    public void allocate(long address, int length) {
        int result = Mappings.populate(address, length);
        if (result < 0) {
            throw new WeftException(Errno.status("cannot allocate " + length + " bytes of shared memory", result));
        }
        if (!trimming.isPending()) {
            trimming.start(TRIM_INTERVAL_NANOS);
        }
    }

    @Override
    public void free(long address, int length) {
        Mappings.discard(address, length);
    }

    @Override
    public @Nullable PeerMemory peerMemory() {
        return peerMemory;
    }

    @Override
    public boolean hasHungUp() {
        return hungUp || (hangUpChecks.isDue() && findHangUp());
    }

    /** Leaves the socket unread, so that a worker which is about to sleep is still woken by it. */
    private boolean findHangUp() {
        if (watch != null && Sockets.hasHungUp(socket, office.inbox())) {
            hungUp = true;
            office.poller().lookSoon();
        }
        return hungUp;
    }

    @Override
    public void release() {
        if (dial != null) {
            dial.finish();
        }
        stopWatching();
        trimming.cancel();
        socketAndMapping.release();
    }

    private void trim() {
        if (lane.trim()) {
            trimming.start(TRIM_INTERVAL_NANOS);
        }
    }

    private void end(Status reason) {
        stopWatching();
        lane.end(reason);
    }

    private void stopWatching() {
        if (watch != null) {
            watch.forget();
        }
    }
}
