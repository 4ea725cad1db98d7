package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;

/**
 * The lanes that a connection to native UCX pairs in its wire-up, and then prefers to TCP.
 *
 * <pre>
 * over TCP       REQUEST  the requester's endpoint addresses
 * over TCP       REPLY    the other side's, for those that it takes
 * on the lane    ACK      after which both sides send there
 * </pre>
 */
final class UcxPairedLanes {
    /** Native UCX asks for one lane for messages, and a few more for bandwidth. */
    private static final int MOST = 8;

    private record Paired(PairedLane lane, LaneReceiver receiver) {}

    private final Connection connection;
    private final Session session;
    private final List<Paired> lanes = new ArrayList<>(0);
    private boolean connected;

    UcxPairedLanes(Connection connection) {
        this.connection = connection;
        session = connection.session;
    }

    /** Makes a lane on the best transport that reaches the peer, if there is one, and returns it for the request. */
    List<Address.Entry> offer(Address peer, int number) {
        withdraw();
        for (Transport transport : connection.connector.fabric.transports()) {
            PairedLaneFactory factory = transport.pairedLanes();
            if (factory != null) {
                try {
                    return List.of(offer(factory, entriesFor(factory, peer), number));
                } catch (WeftException unusable) {
                    connection.rejectRoute(transport.name(), unusable.status());
                }
            }
        }
        return List.of();
    }

    private Address.Entry offer(PairedLaneFactory factory, List<Address.Entry> candidates, int number) {
        String reason = "the native peer does not offer it";
        for (Address.Entry candidate : candidates) {
            reason = factory.whyUnreachable(candidate.address());
            if (reason == null) {
                PairedLane lane = add(factory.pair(candidate.address(), PairedLaneFactory.ANY_DEVICE));
                // With several devices native UCX would want a lane from each for reading, and crash without them.
                TransportAddress own = LocalAddresses.advertised(factory, lane.address());
                return entry(candidates.size() == 1 ? own : own.without(TransportAddress.READABLE), lane, number);
            }
        }
        throw new WeftException(Status.UNREACHABLE.withDetail(reason));
    }

    /** Connects the offer and sends on it, if the reply has taken it; and otherwise withdraws it. */
    boolean onReply(Address reply) {
        if (!isOffering()) {
            return false;
        }
        Paired offer = lanes.getFirst();
        for (Address.Entry entry : reply.entries()) {
            if (entry.address().checksum() == offer.lane.address().checksum()
                    && !entry.lanes().isEmpty()) {
                offer.lane.connectToNative(
                        entry.address(), entry.lanes().getFirst().bytes());
                connected = true;
                choose(offer.receiver);
                return true;
            }
        }
        connection.rejected.put(offer.lane.name(), "the native peer did not choose it");
        withdraw();
        return false;
    }

    /** Connects a lane to each that a request has, and returns them for the reply. */
    List<Address.Entry> answer(Address request) {
        withdraw();
        List<Address.Entry> answers = new ArrayList<>();
        for (Transport transport : connection.connector.fabric.transports()) {
            PairedLaneFactory factory = transport.pairedLanes();
            if (factory == null) {
                continue;
            }
            connection.rejected.put(transport.name(), "the native peer did not choose it");
            for (Address.Entry asked : entriesFor(factory, request)) {
                for (Address.LaneAddress endpoint : asked.lanes()) {
                    if (lanes.size() == MOST) {
                        throw new MalformedException("the peer asks for more than " + MOST + " lanes");
                    }
                    PairedLane lane = add(factory.pair(asked.address(), PairedLaneFactory.ANY_DEVICE));
                    lane.connectToNative(asked.address(), endpoint.bytes());
                    connected = true;
                    answers.add(entry(LocalAddresses.advertised(factory, lane.address()), lane, endpoint.lane()));
                }
            }
        }
        return answers;
    }

    /** Sends on this receiver's lane from now on, if it is one of these. */
    void choose(LaneReceiver receiver) {
        if (contains(receiver)) {
            connection.rejected.remove(receiver.lane.name());
            session.lanes.sendOn(receiver);
        }
    }

    boolean isOffering() {
        return !lanes.isEmpty() && !connected;
    }

    /** Tells whether a paired lane takes the place of this one, which has then only served the wire-up. */
    boolean replaces(LaneReceiver receiver) {
        return connected
                && !contains(receiver)
                && (!session.isConnected() || lanes.stream().anyMatch(each -> session.lanes.isSendLane(each.receiver)));
    }

    private boolean contains(LaneReceiver receiver) {
        return lanes.stream().anyMatch(each -> each.receiver == receiver);
    }

    /** Says that the peer has gone, which these lanes cannot see for themselves. */
    void end(Status reason) {
        lanes.forEach(paired -> paired.lane.end(reason));
    }

    private void withdraw() {
        lanes.forEach(paired -> paired.receiver.close(Status.CANCELLED));
        lanes.clear();
    }

    private PairedLane add(PairedLane lane) {
        lanes.add(new Paired(lane, session.lanes.add(lane)));
        return lane;
    }

    private static List<Address.Entry> entriesFor(PairedLaneFactory factory, Address peer) {
        List<TransportAddress> own = factory.entries();
        return peer.entries().stream()
                .filter(entry -> !own.isEmpty()
                        && entry.address().checksum() == own.getFirst().checksum())
                .toList();
    }

    private static Address.Entry entry(TransportAddress own, PairedLane lane, int number) {
        return new Address.Entry(own, List.of(new Address.LaneAddress(number, lane.endpointAddressForNative())));
    }
}
