package dev.weft.internal.transport.mailbox;

import dev.weft.Device;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.MailboxKeys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.Barriers;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.UnixSockets;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.ring.Ordering;
import dev.weft.internal.transport.ring.RingClock;
import dev.weft.internal.transport.ring.RingLanes;
import dev.weft.internal.transport.ring.RingLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shared memory between Weft workers of one user on one host. docs/mailbox.md describes the protocol. */
public final class MailboxTransport implements Transport {
    public static final String NAME = "mailbox";

    private static final String DEVICE = "memory";
    private static final int DEFAULT_FRAGMENT_LENGTH = 32 * 1024;

    private final Office office;
    private final RingLanes lanes;
    private final Fabric.Host host;
    private final RingLayout layout;
    private final Resources.Entry memory;
    private final EpollEventLoop.Alarm recheck;
    private @Nullable Reception reception;
    private boolean closed;

    private final class MailboxRoute implements Route {
        private final long uuid;

        MailboxRoute(long uuid) {
            this.uuid = uuid;
        }

        @Override
        public String description() {
            return NAME + " @" + Greeting.socketName(uuid);
        }

        @Override
        public Lane connect() {
            return Dial.start(office, uuid, layout);
        }
    }

    public MailboxTransport(Settings settings, EpollEventLoop poller, Fabric.Host host) {
        long segment = settings.get(MailboxKeys.SEG_SIZE);
        int fragment = segment == Setting.AUTO ? DEFAULT_FRAGMENT_LENGTH : Integer.highestOneBit((int) segment);
        this.layout = new RingLayout(fragment * RingLayout.FRAGMENTS);
        this.host = host;
        this.recheck = poller.alarm(this::onRecheckDue);
        this.lanes = new RingLanes(NAME, Ordering.betweenThreads(), RingClock.SYSTEM, recheck::start);
        this.office = new Office(
                poller, lanes, settings.log(), settings.get(Keys.CONNECT_TIMEOUT), Scratch.of(Office.SCRATCH_LENGTH));
        this.memory = poller.resources().add(office.scratch()::close);
        Barriers.registerForGlobal();
    }

    /** Tells whether the settings and the kernel allow this transport. */
    public static Device probe(Settings settings) {
        String problem = settings.whyExcluded(NAME);
        if (problem == null) {
            problem = deniedCall();
        }
        return problem == null ? DeviceReport.usable(NAME, DEVICE) : DeviceReport.unusable(NAME, DEVICE, problem);
    }

    private static @Nullable String deniedCall() {
        try {
            Descriptors.close(Dial.createMemory(new RingLayout(RingLayout.SMALLEST_BULK)));
        } catch (WeftException failure) {
            return failure.status().detail();
        }
        int socket = UnixSockets.open();
        Descriptors.close(socket);
        return socket < 0 ? "cannot open a Unix socket: " + Errno.text(socket) : null;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<TransportAddress> addresses() {
        if (reception == null) {
            reception = new Reception(office, host);
        }
        return List.of(Greeting.of(layout).toAddress());
    }

    @Override
    public List<Route> routes(PeerAddress peer) {
        if (!peer.weft()) {
            throw unreachable("the peer is native UCX, which has no mailbox");
        }
        int version = Greeting.FOREIGN;
        for (TransportAddress address : peer.addresses()) {
            if (address.checksum() == Greeting.CHECKSUM) {
                int offered = Greeting.parse(address.port()).version();
                if (offered == RingLayout.VERSION) {
                    return List.of(new MailboxRoute(peer.uuid()));
                }
                version = Math.max(version, offered);
            }
        }
        throw unreachable(
                version == Greeting.FOREIGN
                        ? "the peer offers no mailbox"
                        : "the peer's mailbox has version " + version + ", and this one " + RingLayout.VERSION);
    }

    @Override
    public int progress() {
        return lanes.progress();
    }

    @Override
    public boolean suspend(Runnable onWake) {
        return lanes.suspend(onWake);
    }

    @Override
    public boolean arm() {
        return lanes.arm();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (reception != null) {
            reception.close();
        }
        recheck.cancel();
        lanes.close();
        memory.release();
    }

    private void onRecheckDue() {
        lanes.onTimer();
    }

    private static WeftException unreachable(String why) {
        return new WeftException(Status.UNREACHABLE.withDetail(why));
    }
}
