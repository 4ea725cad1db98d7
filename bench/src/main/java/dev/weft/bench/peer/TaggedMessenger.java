package dev.weft.bench.peer;

import dev.weft.Endpoint;
import dev.weft.SegmentList;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.stream.Stream;

/** Tagged messages in the full form. Each subclass is a variant that changes one thing. */
class TaggedMessenger extends WeftMessenger {
    TaggedMessenger(WeftLink link, Traffic traffic) {
        super(link, traffic);
    }

    static WeftMessenger of(WeftLink link, Traffic traffic) {
        for (String variant : traffic.variants()) {
            WeftMessenger messenger = switch (variant) {
                case "short" -> new ShortForm(link, traffic);
                case "sync" -> new Synchronous(link, traffic);
                case "masked" -> new Masked(link, traffic);
                case "directed" -> new Directed(link, traffic);
                case "list" -> new Lists(link, traffic);
                case "probe" -> new Probing(link, traffic, false);
                case "claim" -> new Probing(link, traffic, true);
                case "await" -> new Waiting(link, traffic);
                case "callback" -> new ReportedMessenger.ToCallback(link, traffic);
                case "queue" -> new ReportedMessenger.ToQueue(link, traffic);
                case "counter" -> new ReportedMessenger.ToCounter(link, traffic);
                default -> null;
            };
            if (messenger != null) {
                return messenger;
            }
        }
        return new TaggedMessenger(link, traffic);
    }

    @Override
    void startSend(int slot, int peer) {
        endpoints[peer].send(outgoing, slot * size, size, TAG + peer, sends[slot]);
    }

    @Override
    void post(int slot, int peer) {
        worker.receive(incoming, slot * size, size, TAG + peer, Worker.MASK_EXACT, receives[slot]);
    }

    private static final class ShortForm extends TaggedMessenger {
        private final MemorySegment[] sources = slots(outgoing);
        private final MemorySegment[] targets = slots(incoming);

        ShortForm(WeftLink link, Traffic traffic) {
            super(link, traffic);
        }

        @Override
        void startSend(int slot, int peer) {
            sends[slot] = endpoints[peer].send(sources[slot], TAG + peer);
        }

        @Override
        void post(int slot, int peer) {
            receives[slot] = worker.receive(targets[slot], TAG + peer);
        }
    }

    private static final class Synchronous extends TaggedMessenger {
        Synchronous(WeftLink link, Traffic traffic) {
            super(link, traffic);
        }

        @Override
        void startSend(int slot, int peer) {
            endpoints[peer].sendSync(outgoing, slot * size, size, TAG + peer, sends[slot]);
        }
    }

    private static final class Masked extends TaggedMessenger {
        private static final long MASK = 0xFFFF;

        Masked(WeftLink link, Traffic traffic) {
            super(link, traffic);
        }

        @Override
        void post(int slot, int peer) {
            worker.receive(incoming, slot * size, size, TAG + peer, MASK, receives[slot]);
        }
    }

    /** Receives from one peer alone. */
    private static final class Directed extends TaggedMessenger {
        Directed(WeftLink link, Traffic traffic) {
            super(link, traffic);
            for (int other = traffic.number("others", 0); other > 0; other--) {
                Endpoint looped = worker.connect(worker.address());
                looped.receive(MemorySegment.ofArray(new byte[0]), TAG);
                looped.send(MemorySegment.NULL, ~TAG).await(Duration.ofMinutes(1));
            }
        }

        @Override
        void post(int slot, int peer) {
            endpoints[peer].receive(incoming, slot * size, size, TAG + peer, Worker.MASK_EXACT, receives[slot]);
        }
    }

    /** Sends and receives each message as two halves. */
    private static final class Lists extends TaggedMessenger {
        private final SegmentList[] sources = halves(outgoing);
        private final SegmentList[] targets = halves(incoming);

        Lists(WeftLink link, Traffic traffic) {
            super(link, traffic);
        }

        @Override
        void startSend(int slot, int peer) {
            endpoints[peer].send(sources[slot], TAG + peer, sends[slot]);
        }

        @Override
        void post(int slot, int peer) {
            worker.receive(targets[slot], TAG + peer, Worker.MASK_EXACT, receives[slot]);
        }

        private SegmentList[] halves(MemorySegment window) {
            return Stream.of(slots(window))
                    .map(slot -> SegmentList.of(slot.asSlice(0, size / 2), slot.asSlice(size / 2)))
                    .toArray(SegmentList[]::new);
        }
    }

    /** Receives a message only once it has found it. It has one peer. */
    private static final class Probing extends TaggedMessenger {
        private final boolean claims;
        private boolean isReceiving;

        Probing(WeftLink link, Traffic traffic, boolean claims) {
            super(link, traffic);
            this.claims = claims;
        }

        @Override
        void post(int slot, int peer) {
            isReceiving = false;
        }

        @Override
        boolean hasArrived(int slot) {
            if (!isReceiving) {
                isReceiving = claims ? claim(slot) : probe(slot);
            }
            return isReceiving && super.hasArrived(slot);
        }

        private boolean probe(int slot) {
            boolean found = worker.probe(TAG, Worker.MASK_EXACT, receives[slot]);
            if (found) {
                super.post(slot, 0);
            }
            return found;
        }

        private boolean claim(int slot) {
            TaggedMessage message = worker.claim(TAG, Worker.MASK_EXACT);
            if (message != null) {
                message.receive(incoming, slot * size, size, receives[slot]);
            }
            return message != null;
        }
    }

    /** Blocks instead of calling progress. */
    private static final class Waiting extends TaggedMessenger {
        /** A server has to notice that its turn is over. */
        private static final Duration TIMEOUT = Duration.ofNanos(200_000);

        Waiting(WeftLink link, Traffic traffic) {
            super(link, traffic);
        }

        @Override
        boolean isSent(int slot) {
            return sends[slot].awaitDone(TIMEOUT) && super.isSent(slot);
        }

        @Override
        boolean hasArrived(int slot) {
            return receives[slot].awaitDone(TIMEOUT) && super.hasArrived(slot);
        }
    }
}
