package dev.weft.collectives;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The endpoints to the other ranks, each made when it is first needed. A peer is a rank of the group that was joined. */
final class Peers {
    private final Worker worker;
    private final List<Card> cards;
    private final BiConsumer<Integer, Status> onDisconnect;
    private final @Nullable Endpoint[] endpoints;
    private final List<Integer> connected = new ArrayList<>();
    private long messagesSent;
    private long bytesSent;

    Peers(Worker worker, List<Card> cards, BiConsumer<Integer, Status> onDisconnect) {
        this.worker = worker;
        this.cards = cards;
        this.onDisconnect = onDisconnect;
        endpoints = new Endpoint[cards.size()];
    }

    int size() {
        return endpoints.length;
    }

    long host(int peer) {
        return cards.get(peer).host();
    }

    Endpoint endpoint(int peer) {
        Endpoint known = endpoints[peer];
        return known != null ? known : connect(peer);
    }

    private Endpoint connect(int peer) {
        Endpoint endpoint = worker.connect(cards.get(peer).address());
        endpoints[peer] = endpoint;
        connected.add(peer);
        endpoint.onDisconnect(status -> onDisconnect.accept(peer, status));
        return endpoint;
    }

    void send(int peer, MemorySegment buffer, long offset, long length, long tag, Request request) {
        messagesSent++;
        bytesSent += length;
        endpoint(peer).send(buffer, offset, length, tag, request);
    }

    boolean hasEnded(int peer) {
        return endpoint(peer).status().code() < 0;
    }

    boolean isConnected(int peer) {
        Endpoint endpoint = endpoints[peer];
        return endpoint != null && endpoint.status().isOk();
    }

    void abort(int peer) {
        Endpoint endpoint = endpoints[peer];
        if (endpoint != null) {
            endpoint.abort();
        }
    }

    /** Returns the peers that have an endpoint. */
    List<Integer> connected() {
        return List.copyOf(connected);
    }

    Map<String, Long> statistics() {
        return Map.of("messagesSent", messagesSent, "bytesSent", bytesSent, "endpoints", (long) connected.size());
    }
}
