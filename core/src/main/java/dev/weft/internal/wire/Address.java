package dev.weft.internal.wire;

import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.TransportAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's address, or the part of it that a connection message carries.
 *
 * @param uuid 0 in a connection message
 * @param clientId the id that a client passes to a listener, or 0
 * @param entries the transports, without the {@link WeftEntry}
 * @param weft present if the worker is Weft
 */
public record Address(
        long uuid,
        long clientId,
        List<Entry> entries,
        @Nullable WeftEntry weft) {
    /** One transport, with the endpoint addresses of the lanes that are being paired over it. */
    public record Entry(TransportAddress address, List<LaneAddress> lanes) {}

    /** An endpoint address, with the number that the requester gave its lane. */
    @SuppressWarnings("ArrayRecordComponent")
    public record LaneAddress(int lane, byte[] bytes) {}

    /** Returns an address with no transport, as a reply carries it. */
    public static Address empty(long uuid) {
        return new Address(uuid, 0, List.of(), null);
    }

    /** Returns this address with an id for a listener to see. */
    public Address withClientId(long id) {
        return new Address(uuid, id, entries, weft);
    }

    /** Returns this address with more entries. */
    public Address with(List<Entry> more) {
        List<Entry> all = new ArrayList<>(entries);
        all.addAll(more);
        return new Address(uuid, clientId, all, weft);
    }

    /** Returns the address as a transport sees it. */
    public PeerAddress toPeer() {
        return new PeerAddress(
                weft != null ? weft.uuid() : uuid,
                weft != null,
                entries.stream().map(Entry::address).toList());
    }
}
