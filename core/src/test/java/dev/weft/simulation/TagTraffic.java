package dev.weft.simulation;

import dev.weft.Request;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tagged messages. A tag names the sending side and one of two channels; tag and length together name the message. */
final class TagTraffic implements Traffic {
    private static final long CHANNEL = 1;
    private static final List<Long> MASKS = List.of(Worker.MASK_EXACT, Worker.MASK_EXACT, CHANNEL, Worker.MASK_ANY);

    private record Key(long tag, long length) {}

    private record Message(int number, Operation send) {}

    /** A receive, or a claim that becomes one. */
    private static final class Match {
        Party party;
        long tag;
        long mask;
        TaggedMessage claimed;
        Operation receive;

        /** Whether its message was still on offer when all was quiet after its sender had gone. */
        boolean outlivedSender;
    }

    private final Stage stage;
    private final Map<Key, Message> messages = new LinkedHashMap<>();
    private final List<Match> matches = new ArrayList<>();

    TagTraffic(Stage stage) {
        this.stage = stage;
    }

    @Override
    public void act(Side side) {
        long tag = tag(side.peer);
        switch (stage.random.nextInt(8)) {
            case 0, 1, 2 -> receive(match(side.party, tag, stage.pick(MASKS)), stage.longestLength());
            case 3 -> claim(side.party, tag, stage.pick(MASKS));
            default -> send(side);
        }
    }

    @Override
    public boolean drain(Party party) {
        boolean any = false;
        for (Match match : List.copyOf(matches)) {
            if (match.party == party && match.receive == null) {
                receive(match, match.claimed.length());
                any = true;
            }
        }
        for (Request found = party.worker.newRequest(); party.worker.probe(0, Worker.MASK_ANY, found); any = true) {
            Match match = match(party, found.tag(), Worker.MASK_EXACT);
            Message message = messages.get(new Key(found.tag(), found.length()));
            match.outlivedSender = message != null && message.send.side.isCutOff();
            receive(match, found.length());
        }
        return any;
    }

    @Override
    public void verify() {
        Map<Long, Integer> latestByTag = new HashMap<>();
        Set<Message> received = new HashSet<>();
        for (Match match : matches) {
            Operation receive = match.receive;
            if (receive == null || !receive.hasPlacedData()) {
                stage.check(!match.outlivedSender, receive, "was spent on a message that could never arrive");
                continue;
            }
            Message message = messages.get(new Key(receive.tag, receive.length + receive.overflow));
            stage.check(message != null && message.send.side.peer.party == match.party, receive, "was never sent");
            stage.check(couldTake(match, receive.tag), receive, "does not match its tag");
            stage.check(received.add(message), receive, "got a message that another receive got too");
            stage.check(!message.send.isWithdrawn(), receive, "got a message that was cancelled");
            Integer before = latestByTag.put(receive.tag, message.number);
            stage.check(before == null || before < message.number, receive, "was matched out of order");
            receive.checkReceived(message.send.contents());
        }
        for (Message message : messages.values()) {
            Operation send = message.send;
            stage.check(!send.side.owes(send) || received.contains(message), send, "was lost");
        }
    }

    private void send(Side side) {
        long tag = tag(side);
        int length = stage.length();
        while (messages.containsKey(new Key(tag, length))) {
            length++;
        }
        boolean sync = stage.oneIn(4);
        MemorySegment bytes = Payloads.fill(stage.buffer(length), messages.size());
        Operation send = side.begin(sync ? "sync send" : "send", bytes);
        messages.put(new Key(tag, length), new Message(messages.size(), send));
        if (sync) {
            send.whenDone(() -> stage.check(
                    !send.status.isOk() || matches.stream().anyMatch(match -> couldTake(match, tag)),
                    send,
                    "completed before any receive could match it"));
            side.endpoint.sendSync(bytes, 0, length, tag, send.request);
        } else if (stage.oneIn(4)) {
            side.endpoint.send(Payloads.pieces(bytes), tag, send.request);
        } else {
            side.endpoint.send(bytes, 0, length, tag, send.request);
        }
    }

    private void claim(Party party, long tag, long mask) {
        party.disturb();
        TaggedMessage claimed = party.worker.claim(tag, mask);
        if (claimed != null) {
            stage.note(party, "claims", claimed.length(), "bytes");
            match(party, tag, mask).claimed = claimed;
        }
    }

    private Match match(Party party, long tag, long mask) {
        Match match = new Match();
        match.party = party;
        match.tag = tag;
        match.mask = mask;
        matches.add(match);
        return match;
    }

    private void receive(Match match, long room) {
        MemorySegment buffer = stage.buffer(stage.oneIn(4) ? stage.length() : room);
        match.receive = match.party.begin("receive", null, buffer);
        Request request = match.receive.request;
        if (match.claimed != null) {
            match.claimed.receive(buffer, 0, buffer.byteSize(), request);
        } else if (stage.oneIn(4)) {
            match.party.worker.receive(Payloads.pieces(buffer), match.tag, match.mask, request);
        } else {
            match.party.worker.receive(buffer, 0, buffer.byteSize(), match.tag, match.mask, request);
        }
    }

    private long tag(Side sender) {
        return (long) sender.number << Integer.SIZE | stage.random.nextInt(2);
    }

    private static boolean couldTake(Match match, long tag) {
        return ((tag ^ match.tag) & match.mask) == 0;
    }
}
