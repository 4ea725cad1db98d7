package dev.weft.collectives;

import dev.weft.ActiveMessage;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Exchanges the ranks' cards at one address, on a worker of its own. See {@link MeetingHost}. */
final class Meeting {
    private static final long LONGEST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final int LONGEST_ANSWER = 1 << 30;

    private final Worker worker;
    private final Bootstrap bootstrap;
    private final InetSocketAddress address;
    private final Card own;
    private final long deadline;

    /** Rank 0 gives up this much before a deadline, so that its answer arrives in time. */
    private final long margin;

    private byte[] answer = {};
    private @Nullable Request fetch;

    private Meeting(Worker worker, Bootstrap bootstrap, InetSocketAddress address, Card own) {
        this.worker = worker;
        this.bootstrap = bootstrap;
        this.address = address;
        this.own = own;
        deadline = System.nanoTime() + bootstrap.timeoutNanos();
        margin = Math.min(bootstrap.timeoutNanos() / 5, TimeUnit.SECONDS.toNanos(1));
    }

    static List<Card> exchange(Context context, Bootstrap bootstrap, InetSocketAddress address, Card own) {
        try (Worker worker = context.newWorker()) {
            return new Meeting(worker, bootstrap, address, own).run();
        }
    }

    private List<Card> run() {
        if (bootstrap.rank != 0) {
            return attend(null);
        }
        MeetingHost host = new MeetingHost(worker, bootstrap, own);
        try {
            host.listen(address);
        } catch (WeftException cannotListen) {
            // Another process may have rank 0 too, and can then tell every rank.
            return attend(cannotListen);
        }
        return host.collect(deadline - margin);
    }

    private List<Card> attend(@Nullable WeftException cannotListen) {
        worker.onActiveMessage(MeetingHost.MESSAGE_ID, this::onAnswer);
        String where = address.getHostString() + " port " + address.getPort();
        for (long pause = TimeUnit.MILLISECONDS.toNanos(5); ; pause = Math.min(2 * pause, LONGEST_RETRY_NANOS)) {
            Endpoint host = worker.connect(address);
            Duration patience =
                    cannotListen == null ? left() : Duration.ofNanos(Math.min(left().toNanos(), 5 * margin));
            worker.await(() -> !host.status().equals(Status.IN_PROGRESS), patience);
            if (host.status().isOk()) {
                Notice request = new Notice()
                        .putText(bootstrap.job)
                        .putLong(left().toNanos() - margin)
                        .putBytes(own.toBytes());
                host.sendActive(MeetingHost.MESSAGE_ID, MemorySegment.ofArray(request.toBytes()), MemorySegment.NULL);
                worker.await(
                        () -> fetch != null ? fetch.isDone() : !host.status().isOk(), left());
            }
            if (fetch != null && fetch.status().isOk()) {
                return parse();
            }
            Status status = host.status();
            host.abort();
            fetch = null;
            if (cannotListen != null) {
                throw GroupException.ofJoin(
                        "rank 0 cannot listen at " + where + ": " + cannotListen.status(), cannotListen);
            }
            if (status.equals(Status.AUTHENTICATION_FAILED) || status.equals(Status.PROTOCOL_ERROR)) {
                throw GroupException.ofJoin(
                        "rank 0 at " + where + " did not admit this rank: " + status, new WeftException(status));
            }
            if (left().toNanos() <= pause) {
                throw GroupException.ofJoin(
                        "rank 0 is missing at the deadline: " + where + " gives "
                                + (status.code() < 0 ? status : "no answer"),
                        null);
            }
            worker.await(() -> false, Duration.ofNanos(pause));
        }
    }

    private Duration left() {
        return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
    }

    private void onAnswer(ActiveMessage message) {
        if (message.length() <= LONGEST_ANSWER) {
            answer = new byte[(int) message.length()];
            fetch = message.receive(MemorySegment.ofArray(answer));
        }
    }

    private List<Card> parse() {
        try {
            ByteBuffer input = ByteBuffer.wrap(answer);
            String problem = Notice.getText(input);
            if (!problem.isEmpty()) {
                throw GroupException.ofJoin(problem, null);
            }
            List<Card> cards = new ArrayList<>();
            while (input.hasRemaining()) {
                cards.add(Card.parse(Notice.getBytes(input)));
            }
            return cards;
        } catch (BufferUnderflowException | IndexOutOfBoundsException damaged) {
            throw GroupException.ofJoin("what listens at port " + address.getPort() + " is not a rank", damaged);
        }
    }
}
