package dev.weft.collectives;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;

/**
 * Carries {@link Notice}s as active messages, which pass the tagged ones that wait. Each starts with its kind and its sender. They are
 * handled outside the worker's callbacks.
 */
final class Notices {
    /** The order is part of the ranks' protocol. */
    enum Kind {
        GOSSIP,
        REVOCATION,
        INQUIRY,
        ANSWER,
        INVITATION,
        VOTE,
        DECISION
    }

    private static final int ID = 0;
    private static final int LONGEST = 1 << 20;

    private record Disconnect(int peer, Status status) {}

    private final LocalRank local;
    private final ArrayDeque<ByteBuffer> arrived = new ArrayDeque<>();
    private final ArrayDeque<Disconnect> disconnects = new ArrayDeque<>();

    /** Whether {@link #dispatch} has work. */
    boolean pending;

    Notices(LocalRank local) {
        this.local = local;
        local.worker.onActiveMessage(ID, this::onMessage);
    }

    Notice begin(Kind kind) {
        return new Notice().putInt(kind.ordinal()).putInt(local.self);
    }

    void send(int peer, Notice notice) {
        if (peer == local.self) {
            add(notice.toBytes());
        } else if (!local.membership.hasFailed(peer) && !local.hasLeft()) {
            sendEvenIfFailed(peer, notice);
        }
    }

    void sendEvenIfFailed(int peer, Notice notice) {
        MemorySegment bytes = MemorySegment.ofArray(notice.toBytes());
        local.peers
                .endpoint(peer)
                .sendActive(
                        ID,
                        MemorySegment.NULL,
                        bytes,
                        0,
                        bytes.byteSize(),
                        ActiveOptions.NO_REPLY.withEager(),
                        local.worker.newRequest());
    }

    private void onMessage(ActiveMessage message) {
        if (message.length() <= LONGEST) {
            byte[] bytes = new byte[(int) message.length()];
            message.receive(MemorySegment.ofArray(bytes)).onCompletion(done -> {
                if (done.status().isOk()) {
                    add(bytes);
                }
            });
        }
    }

    private void add(byte[] bytes) {
        arrived.add(ByteBuffer.wrap(bytes));
        pending = true;
    }

    void onDisconnect(int peer, Status status) {
        disconnects.add(new Disconnect(peer, status));
        pending = true;
    }

    /** A peer's last notices come before its end, since they may explain that. */
    void dispatch() {
        while (!arrived.isEmpty() || !disconnects.isEmpty()) {
            if (!arrived.isEmpty()) {
                handle(arrived.remove());
            } else {
                Disconnect disconnect = disconnects.remove();
                local.membership.onLost(disconnect.peer, disconnect.status.toString());
            }
        }
        pending = false;
        local.membership.gossipIfDue();
    }

    private void handle(ByteBuffer input) {
        int sender = Schedule.NO_PEER;
        try {
            int kind = input.getInt();
            sender = Objects.checkIndex(input.getInt(), local.peers.size());
            // A rank that has been given up stays so, or the survivors could not agree.
            if (local.membership.hasFailed(sender) || kind >= Kind.values().length) {
                return;
            }
            switch (Kind.values()[kind]) {
                case GOSSIP -> local.membership.onGossip(input);
                case REVOCATION -> local.membership.onRevocation(input);
                case INQUIRY -> local.inquiries.onInquiry(sender, input);
                case ANSWER -> local.inquiries.onAnswer(sender, input);
                case INVITATION -> local.agreements.read(input).advance();
                case VOTE -> local.agreements.read(input).onVote(sender, input);
                case DECISION -> local.agreements.read(input).onDecision(input);
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException damaged) {
            if (sender != Schedule.NO_PEER) {
                local.membership.onLost(sender, "it sent a damaged notice");
            }
        }
    }
}
