package dev.weft.collectives;

import dev.weft.ActiveMessage;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's side of joining at an address. It collects the cards, and gives every rank all of them or the same error.
 *
 * <pre>
 * a rank, as an active message's header   its job (4 + n)   the nanoseconds that it will wait (8)   its card (4 + n)
 * the answer, as one's data               an error, or no text (4 + n)   each card (4 + n)
 * </pre>
 */
final class MeetingHost {
    static final int MESSAGE_ID = 0;

    /** How long ranks that start late are still told of an error. */
    private static final long ERROR_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Worker worker;
    private final Bootstrap bootstrap;
    private final Card own;
    private final Map<Endpoint, Card> guests = new LinkedHashMap<>();
    private final List<Request> closes = new ArrayList<>();

    /** The earliest of all ranks' deadlines. */
    private long deadline;

    private byte @Nullable [] answer;

    MeetingHost(Worker worker, Bootstrap bootstrap, Card own) {
        this.worker = worker;
        this.bootstrap = bootstrap;
        this.own = own;
    }

    /** Throws a {@link dev.weft.WeftException} if the address cannot be bound. */
    void listen(InetSocketAddress address) {
        worker.onActiveMessage(MESSAGE_ID, this::onCard);
        // Many hosts resolve their own name to a loopback address, which the other hosts cannot reach.
        boolean isOwnName = address.getAddress().isLoopbackAddress()
                && !address.getHostString().equals("localhost")
                && !address.getHostString().equals(address.getAddress().getHostAddress());
        worker.listen(isOwnName ? new InetSocketAddress(address.getPort()) : address, request -> {
            Endpoint guest = worker.accept(request);
            guest.onDisconnect(_ -> {
                guests.remove(guest);
                guest.abort();
            });
        });
    }

    List<Card> collect(long ownDeadline) {
        deadline = ownDeadline;
        boolean decided = bootstrap.size == 1;
        while (!decided && deadline - System.nanoTime() > 0) {
            worker.awaitProgress(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
            decided = guests.size() + 1 >= bootstrap.size || Card.findConflict(cards(), bootstrap.size) != null;
        }
        List<Card> cards = cards();
        String problem = Card.findConflict(cards, bootstrap.size);
        boolean isConflict = problem != null;
        if (problem == null && cards.size() < bootstrap.size) {
            problem = Card.describeMissing(cards, bootstrap.size) + " at the deadline";
        }
        Notice notice = new Notice().putText(problem == null ? "" : problem);
        if (problem == null) {
            cards.forEach(card -> notice.putBytes(card.toBytes()));
        }
        byte[] bytes = notice.toBytes();
        answer = bytes;
        List.copyOf(guests.keySet()).forEach(guest -> tell(guest, bytes));
        if (isConflict) {
            worker.await(
                    () -> closes.size() >= bootstrap.size,
                    Duration.ofNanos(Math.clamp(deadline - System.nanoTime(), 0, ERROR_NANOS)));
        }
        worker.await(
                () -> closes.stream().allMatch(Request::isDone),
                Duration.ofNanos(problem == null ? bootstrap.timeoutNanos() : ERROR_NANOS));
        if (problem != null) {
            throw GroupException.ofJoin(problem, null);
        }
        return cards;
    }

    private List<Card> cards() {
        List<Card> cards = new ArrayList<>(guests.values());
        cards.add(own);
        return cards;
    }

    private void onCard(ActiveMessage message) {
        Endpoint guest = message.replyEndpoint();
        if (guest == null) {
            return;
        }
        try {
            ByteBuffer input = ByteBuffer.wrap(message.header().toArray(ValueLayout.JAVA_BYTE));
            String job = Notice.getText(input);
            long patience = input.getLong();
            Card card = Card.parse(Notice.getBytes(input));
            if (!job.equals(bootstrap.job)) {
                tell(
                        guest,
                        new Notice()
                                .putText("another job meets at that address; choose a port with "
                                        + LauncherEnvironment.ADDRESS)
                                .toBytes());
            } else if (answer != null) {
                tell(guest, answer);
            } else {
                guests.put(guest, card);
                deadline = System.nanoTime() + Math.min(patience, deadline - System.nanoTime());
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException | GroupException notARank) {
            guest.abort();
        }
    }

    private void tell(Endpoint guest, byte[] bytes) {
        guest.sendActive(MESSAGE_ID, MemorySegment.NULL, MemorySegment.ofArray(bytes));
        closes.add(guest.close());
    }
}
