package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.internal.session.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receives that wait for a message. It is itself the table for exact tags, which saves a load for each message. */
final class PostedReceives extends ReceiveTable {
    private final MaskedReceives masked;
    private final long seed;

    /** It is made for the first receive from one peer that has to wait behind another. */
    private @Nullable Map<Session, PeerReceives> byPeer;

    /** A receive that was posted when there was no other. It is the earliest, and matches without any table. */
    private @Nullable TagReceive head;

    /** All receives by their numbers. It is kept only while a {@link WithheldSearch} needs it. */
    private @Nullable PostingOrder order;

    private long nextSequence;
    private int count;

    PostedReceives(long seed) {
        super(Worker.MASK_EXACT, seed);
        masked = new MaskedReceives(seed);
        this.seed = seed;
    }

    int count() {
        return count;
    }

    long nextSequence() {
        return nextSequence;
    }

    /** Gives a new receive its place in the order, whether or not it will have to wait. */
    void number(TagReceive receive) {
        receive.sequence = nextSequence++;
    }

    /** Adds the receive that was {@linkplain #number numbered} last. */
    void post(TagReceive receive) {
        receive.posted = true;
        if (count++ == 0) {
            head = receive;
        } else if (receive.from != null) {
            addToPeer(receive.from, receive, false);
        } else if (receive.mask == Worker.MASK_EXACT) {
            add(receive);
        } else {
            masked.add(receive);
        }
    }

    /** Must follow {@link #post} between {@link #firstFrom} and {@link #dropOrder}. */
    void addToOrder(TagReceive receive) {
        if (order != null) {
            order.add(receive);
        }
    }

    /** Puts a receive back in the place that its number gives it. */
    void repost(TagReceive receive) {
        TagReceive first = head;
        if (first != null) {
            head = null;
            insert(first);
        }
        receive.posted = true;
        count++;
        insert(receive);
        addToOrder(receive);
    }

    private void addToPeer(Session from, TagReceive receive, boolean isRestored) {
        if (byPeer == null) {
            byPeer = new HashMap<>();
        }
        PeerReceives peer = byPeer.get(from);
        if (peer == null) {
            peer = new PeerReceives(seed);
            byPeer.put(from, peer);
        }
        if (receive.mask == Worker.MASK_EXACT && isRestored) {
            peer.exact.restore(receive);
        } else if (receive.mask == Worker.MASK_EXACT) {
            peer.exact.add(receive);
        } else if (isRestored) {
            peer.masked.restore(receive);
        } else {
            peer.masked.add(receive);
        }
    }

    private @Nullable PeerReceives receivesFrom(@Nullable Session sender) {
        return byPeer == null ? null : byPeer.get(sender);
    }

    /** Tells whether receives from one peer have had to wait behind others. */
    boolean keepsPeersApart() {
        return byPeer != null;
    }

    /** Tells whether any receive could take a message from this peer. */
    boolean mayTakeFrom(Session sender) {
        if ((head != null && (head.from == null || head.from == sender)) || !isEmpty() || !masked.isEmpty()) {
            return true;
        }
        PeerReceives peer = receivesFrom(sender);
        return peer != null && !(peer.exact.isEmpty() && peer.masked.isEmpty());
    }

    private void insert(TagReceive receive) {
        if (receive.from != null) {
            addToPeer(receive.from, receive, true);
        } else if (receive.mask == Worker.MASK_EXACT) {
            restore(receive);
        } else {
            masked.restore(receive);
        }
    }

    /** Takes the earliest receive that matches a message. */
    @Nullable
    TagReceive take(@Nullable Session sender, long tag) {
        TagReceive first = head;
        if (first != null && first.matches(sender, tag)) {
            head = null;
            return release(first);
        }
        TagReceive earliest = findInTables(sender, tag);
        if (earliest != null) {
            withdraw(earliest);
        }
        return earliest;
    }

    /** Returns the receive that {@link #take} would. */
    @Nullable
    TagReceive find(@Nullable Session sender, long tag) {
        TagReceive first = head;
        return first != null && first.matches(sender, tag) ? first : findInTables(sender, tag);
    }

    private @Nullable TagReceive findInTables(@Nullable Session sender, long tag) {
        TagReceive fromAny = masked.isEmpty() ? first(tag) : masked.first(tag, first(tag));
        PeerReceives peer = receivesFrom(sender);
        return peer == null ? fromAny : peer.first(tag, fromAny);
    }

    void withdraw(TagReceive receive) {
        if (receive == head) {
            head = null;
        } else if (receive.from != null) {
            PeerReceives peer = Objects.requireNonNull(receivesFrom(receive.from));
            if (receive.mask == Worker.MASK_EXACT) {
                peer.exact.remove(receive);
            } else {
                peer.masked.remove(receive);
            }
        } else if (receive.mask == Worker.MASK_EXACT) {
            remove(receive);
        } else {
            masked.remove(receive);
        }
        release(receive);
    }

    private TagReceive release(TagReceive receive) {
        receive.posted = false;
        count--;
        if (order != null) {
            order.remove(receive);
        }
        return receive;
    }

    /** Returns the earliest receive whose number is at least this. It keeps track of them until {@link #dropOrder}. */
    @Nullable
    TagReceive firstFrom(long sequence) {
        if (order == null) {
            order = new PostingOrder(inOrder());
        }
        return order.firstFrom(sequence);
    }

    void dropOrder() {
        order = null;
    }

    void failAll(Status reason) {
        fail(inOrder(), reason);
    }

    /** Fails the receives that take only this peer's messages. */
    void failFrom(Session sender, Status reason) {
        List<TagReceive> receives = new ArrayList<>(0);
        if (head != null && head.from == sender) {
            receives.add(head);
        }
        PeerReceives peer = receivesFrom(sender);
        if (peer != null) {
            peer.collect(receives);
        }
        receives.sort(Comparator.comparingLong(receive -> receive.sequence));
        fail(receives, reason);
        if (byPeer != null) {
            byPeer.remove(sender);
        }
    }

    private void fail(List<TagReceive> receives, Status reason) {
        for (TagReceive receive : receives) {
            withdraw(receive);
            receive.fail(reason);
        }
    }

    private List<TagReceive> inOrder() {
        List<TagReceive> all = new ArrayList<>(count);
        if (head != null) {
            all.add(head);
        }
        collect(all);
        masked.collect(all);
        if (byPeer != null) {
            byPeer.values().forEach(peer -> peer.collect(all));
        }
        all.sort(Comparator.comparingLong(receive -> receive.sequence));
        return all;
    }
}
