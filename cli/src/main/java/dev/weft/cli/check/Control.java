package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The connection that keeps the two ends in step. It is a Weft endpoint on one socket, so it is secured whenever the trials
 * are, and its status tells a wrong secret from a wrong program.
 */
final class Control implements AutoCloseable {
    private static final long TAG = 0x636865636bL;
    private static final int MAX_LENGTH = 1 << 20;
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

    private final Worker worker;
    private final Endpoint endpoint;
    private final @Nullable Context ownContext;
    private final byte[] buffer = new byte[MAX_LENGTH];
    private Request receive;
    private @Nullable Message next;
    private boolean peerIsSilent;

    /** Whether the two ends met over loopback, and so should use no other interface. */
    final boolean overLoopback;

    /** Whether they are on one host. */
    final boolean local;

    Control(Worker worker, Endpoint endpoint, InetAddress peer, @Nullable Context ownContext) {
        this.worker = worker;
        this.endpoint = endpoint;
        this.ownContext = ownContext;
        overLoopback = peer.isLoopbackAddress();
        local = overLoopback || Host.addresses().contains(peer);
        receive = endpoint.receive(MemorySegment.ofArray(buffer), TAG);
    }

    /** Leaves out the settings that are under test, so that a mistake in them can be reported. */
    static Context openContext(Config config, InetAddress address) {
        return Context.open(config.with("UCX_TLS", "tcp")
                .with("UCX_NET_DEVICES", address.isLoopbackAddress() ? "lo" : "all")
                .with("UCX_TCP_AF_PRIO", address instanceof Inet6Address ? "inet6,inet" : "inet,inet6")
                .with("UCX_TCP_PORT_RANGE", "0")
                .with("UCX_MAX_RNDV_RAILS", "1")
                .with("WEFT_LIVENESS_TIMEOUT", "inf")
                .with("WEFT_RESUME_TIMEOUT", "0"));
    }

    /** Connects to the first of the host's addresses that answers. */
    static Control connect(String host, int port, Config config, Duration timeout) {
        List<String> reasons = new ArrayList<>();
        for (InetAddress address : resolve(host)) {
            Context context = openContext(config, address);
            Worker worker = context.newWorker();
            Endpoint endpoint = worker.connect(new InetSocketAddress(address, port));
            worker.await(() -> !endpoint.status().equals(Status.IN_PROGRESS), timeout);
            Status status = endpoint.status();
            if (status.isOk()) {
                return new Control(worker, endpoint, address, context);
            }
            context.close();
            reasons.add(
                    status.equals(Status.IN_PROGRESS)
                            ? address.getHostAddress() + " gave no answer in " + Timing.describe(timeout)
                            : status.toString());
        }
        throw new ControlException(
                "cannot connect to " + host + " at port " + port + ": " + String.join("; ", reasons));
    }

    private static List<InetAddress> resolve(String host) {
        try {
            return Arrays.stream(InetAddress.getAllByName(host))
                    .sorted(Comparator.comparing(address -> address instanceof Inet6Address))
                    .toList();
        } catch (UnknownHostException _) {
            throw new ControlException("there is no host named '" + host + "'");
        }
    }

    /** If the message cannot be sent, the next receive fails. */
    void send(Message message) {
        endpoint.send(MemorySegment.ofArray(message.encode()), TAG);
        worker.progress();
    }

    /** Returns the next message without taking it, or null if it has not come. */
    @Nullable
    Message peek() {
        worker.progress();
        if (next == null && receive.isDone()) {
            if (receive.status().equals(Status.TRUNCATED) || receive.status().equals(Status.UNSUPPORTED)) {
                throw ControlException.malformed();
            } else if (!receive.status().isOk()) {
                throw new ControlException("the other end is gone (" + receive.status() + ")");
            }
            next = Message.decode(Arrays.copyOf(buffer, (int) receive.length()));
            receive = endpoint.receive(MemorySegment.ofArray(buffer), TAG);
        }
        return next;
    }

    Message receive(Duration timeout) {
        return receive(timeout, null);
    }

    /** Serves a trial's worker meanwhile, because the peer may need it to finish its step. */
    Message receive(Duration timeout, @Nullable Worker served) {
        long start = System.nanoTime();
        while (true) {
            Message message = peek();
            if (message != null) {
                next = null;
                return message;
            }
            if (System.nanoTime() - start > timeout.toNanos()) {
                peerIsSilent = true;
                throw new ControlException("the other end has said nothing for " + Timing.describe(timeout));
            }
            (served == null ? worker : served).awaitProgress(Timing.POLL_TIME);
        }
    }

    /** Closes gracefully, because the peer may not have read the last message yet. */
    @Override
    public void close() {
        try (ownContext) {
            if (!peerIsSilent) {
                endpoint.close().awaitDone(CLOSE_TIMEOUT);
            }
            endpoint.abort();
        }
    }
}
