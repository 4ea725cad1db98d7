package dev.weft.simulation;

import dev.weft.Request;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.simulation.TagLedger.Match;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tagged messages. A tag names the sending side and a channel. */
final class TagTraffic implements Traffic {
    /** The mask that takes every channel of one sender. */
    static final long SENDER = -1L << Integer.SIZE;

    /** The mask that takes one channel of every sender. */
    static final long CHANNEL = ~SENDER;

    static final List<Long> MASKS = List.of(
            Worker.MASK_EXACT,
            Worker.MASK_EXACT,
            Worker.MASK_EXACT,
            SENDER,
            SENDER | 1,
            CHANNEL,
            1L,
            Worker.MASK_ANY,
            Worker.MASK_ANY);

    /** Random messages use the channels below this. */
    static final int CHANNELS = 3;

    private final Stage stage;
    private final Map<Party, TagLedger> ledgers = new LinkedHashMap<>();
    private int sent;

    TagTraffic(Stage stage) {
        this.stage = stage;
    }

    static long tag(Side sender, int channel) {
        return (long) sender.number << Integer.SIZE | channel;
    }

    @Override
    public void act(Side side) {
        int channel = stage.random.nextInt(stage.oneIn(2) ? 2 : CHANNELS);
        switch (stage.random.nextInt(8)) {
            case 0, 1, 2 -> receive(side.party, tag(side.peer, channel), stage.pick(MASKS), stage.longestLength());
            case 3 -> claim(side.party, tag(side.peer, channel), stage.pick(MASKS));
            default -> send(side, channel, stage.length(), stage.oneIn(4));
        }
    }

    @Override
    public boolean drain(Party party) {
        boolean any = false;
        TagLedger ledger = ledger(party);
        for (Match match : List.copyOf(ledger.matches)) {
            if (match.receive == null) {
                receive(party, match, match.claimed.length());
                any = true;
            }
        }
        party.disturb();
        for (Request found = party.worker.newRequest(); party.worker.probe(0, Worker.MASK_ANY, found); any = true) {
            Match match = ledger.addMatch(found.tag(), Worker.MASK_EXACT);
            Operation send = ledger.find(found.tag(), found.length());
            match.outlivedSender = send != null && send.side.isCutOff();
            receive(party, match, found.length());
        }
        return any;
    }

    @Override
    public void checkProgress() {
        ledgers.forEach((party, ledger) -> {
            if (!party.dead && !party.stalled) {
                ledger.checkProgress();
            }
        });
    }

    @Override
    public void verify() {
        ledgers.forEach((party, ledger) -> ledger.verify(party));
    }

    /** Sends a message of about this length: it grows until it tells the message from all others of its tag. */
    Operation send(Side side, int channel, int leastLength, boolean sync) {
        TagLedger ledger = ledger(side.peer.party);
        long tag = tag(side, channel);
        int length = leastLength;
        while (ledger.find(tag, length) != null) {
            length++;
        }
        MemorySegment bytes = Payloads.fill(side.party.buffer(length), sent++);
        Operation send = side.begin(sync ? "sync send" : "send", bytes);
        stage.note("  on channel", channel);
        ledger.addSend(send, tag);
        send.cancelsAtOnce = () -> {
            boolean isLong = bytes.byteSize() >= side.count("rendezvousThreshold");
            if (stage.isAtRest && side.isLive()) {
                return isLong || !sync;
            }
            return isLong && !ledger.couldHaveMatched(tag);
        };
        if (sync) {
            send.whenDone(() -> stage.check(
                    !send.status.isOk() || ledger.couldHaveMatched(tag),
                    send,
                    "completed before any receive could match it"));
            side.endpoint.sendSync(bytes, 0, length, tag, send.request);
        } else if (stage.oneIn(4)) {
            side.endpoint.send(Payloads.pieces(bytes), tag, send.request);
        } else {
            side.endpoint.send(bytes, 0, length, tag, send.request);
        }
        return send;
    }

    Operation receive(Party party, long tag, long mask, long room) {
        Match match = ledger(party).addMatch(tag, mask);
        receive(party, match, room);
        return match.receive;
    }

    /** Probes or claims, and lets the workers come to rest between tries. It must find what has been sent. */
    void seek(Party party, long tag, long mask, Runnable rest) {
        boolean claims = stage.oneIn(2);
        for (int tries = 0; tries < 2; tries++) {
            if (claims ? claim(party, tag, mask) : probe(party, tag, mask)) {
                return;
            }
            rest.run();
        }
        if (!(claims ? claim(party, tag, mask) : probe(party, tag, mask))) {
            ledger(party).checkNothingMatches(tag, mask);
        }
    }

    private boolean probe(Party party, long tag, long mask) {
        stage.note(party, "probes for", new Pattern(tag, mask));
        party.disturb();
        Request found = party.worker.newRequest();
        if (!party.worker.probe(tag, mask, found)) {
            return false;
        }
        stage.check(ledger(party).find(found.tag(), found.length()) != null, party, "found what was never sent");
        if (stage.oneIn(2)) {
            receive(party, found.tag(), Worker.MASK_EXACT, found.length());
        }
        return true;
    }

    private boolean claim(Party party, long tag, long mask) {
        party.disturb();
        TaggedMessage claimed = party.worker.claim(tag, mask);
        stage.note(party, "claims", new Pattern(tag, mask), claimed == null ? "in vain" : claimed.length());
        if (claimed != null) {
            Match match = ledger(party).addMatch(tag, mask);
            match.claimed = claimed;
            ledger(party).take(match, claimed.tag(), claimed.length());
        }
        return claimed != null;
    }

    private void receive(Party party, Match match, long room) {
        MemorySegment buffer = party.buffer(stage.oneIn(4) ? stage.length() : room);
        Operation receive = party.begin("receive", null, buffer);
        stage.note("  for", match.claimed != null ? "a claim" : new Pattern(match.tag, match.mask));
        match.receive = receive;
        receive.whenDone(() -> {
            if (receive.hasPlacedData()) {
                ledger(party).take(match, receive.tag, receive.length + receive.overflow);
            }
        });
        if (match.claimed != null) {
            match.claimed.receive(buffer, 0, buffer.byteSize(), receive.request);
        } else if (stage.oneIn(4)) {
            party.worker.receive(Payloads.pieces(buffer), match.tag, match.mask, receive.request);
        } else {
            party.worker.receive(buffer, 0, buffer.byteSize(), match.tag, match.mask, receive.request);
        }
    }

    private TagLedger ledger(Party party) {
        return ledgers.computeIfAbsent(party, _ -> new TagLedger(stage));
    }

    private record Pattern(long tag, long mask) {
        @Override
        public String toString() {
            return "side %d channel %d under mask %x".formatted(tag >> Integer.SIZE, tag & CHANNEL, mask);
        }
    }
}
