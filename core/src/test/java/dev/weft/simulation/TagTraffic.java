package dev.weft.simulation;

import dev.weft.Request;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import dev.weft.simulation.TagModel.Match;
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

    private final Scenario scenario;
    private final Map<SimulatedProcess, TagModel> models = new LinkedHashMap<>();
    private int sent;

    TagTraffic(Scenario scenario) {
        this.scenario = scenario;
    }

    static long tag(Side sender, int channel) {
        return (long) sender.number << Integer.SIZE | channel;
    }

    @Override
    public void act(Side side) {
        int channel = scenario.random.nextInt(scenario.oneIn(2) ? 2 : CHANNELS);
        switch (scenario.random.nextInt(8)) {
            case 0, 1, 2 ->
                receive(side.process, tag(side.peer, channel), scenario.pick(MASKS), scenario.longestLength());
            case 3 -> claim(side.process, tag(side.peer, channel), scenario.pick(MASKS));
            default -> send(side, channel, scenario.length(), scenario.oneIn(4));
        }
    }

    @Override
    public boolean drain(SimulatedProcess process) {
        boolean any = false;
        TagModel model = model(process);
        for (Match match : List.copyOf(model.matches)) {
            if (match.receive == null) {
                receive(process, match, match.claimed.length());
                any = true;
            }
        }
        process.markAwake();
        for (Request found = process.worker.newRequest(); process.worker.probe(0, Worker.MASK_ANY, found); any = true) {
            Match match = model.addMatch(found.tag(), Worker.MASK_EXACT);
            Operation send = model.find(found.tag(), found.length());
            match.outlivedSender = send != null && send.side.isCutOff();
            receive(process, match, found.length());
        }
        return any;
    }

    @Override
    public void checkProgress() {
        models.forEach((process, model) -> {
            if (!process.dead && !process.stalled) {
                model.checkProgress();
            }
        });
    }

    @Override
    public void verify() {
        models.forEach((process, model) -> model.verify(process));
    }

    /** Sends a message of about this length: it grows until it tells the message from all others of its tag. */
    Operation send(Side side, int channel, int leastLength, boolean sync) {
        TagModel model = model(side.peer.process);
        long tag = tag(side, channel);
        int length = leastLength;
        while (model.find(tag, length) != null) {
            length++;
        }
        MemorySegment bytes = Payloads.fill(side.process.buffer(length), sent++);
        Operation send = side.begin(sync ? "sync send" : "send", bytes);
        scenario.note("  on channel", channel);
        model.addSend(send, tag);
        send.cancelsAtOnce = () -> {
            boolean isLong = bytes.byteSize() >= side.count("rendezvousThreshold");
            if (scenario.isAtRest && side.isLive()) {
                return isLong || !sync;
            }
            return isLong && !model.couldHaveMatched(tag);
        };
        if (sync) {
            send.whenDone(() -> scenario.check(
                    !send.status.isOk() || model.couldHaveMatched(tag),
                    send,
                    "completed before any receive could match it"));
            side.endpoint.sendSync(bytes, 0, length, tag, send.request);
        } else if (scenario.oneIn(4)) {
            side.endpoint.send(Payloads.pieces(bytes), tag, send.request);
        } else {
            side.endpoint.send(bytes, 0, length, tag, send.request);
        }
        return send;
    }

    Operation receive(SimulatedProcess process, long tag, long mask, long room) {
        Match match = model(process).addMatch(tag, mask);
        receive(process, match, room);
        return match.receive;
    }

    /** Probes or claims, and lets the workers come to rest between tries. It must find what has been sent. */
    void seek(SimulatedProcess process, long tag, long mask, Runnable rest) {
        boolean claims = scenario.oneIn(2);
        for (int tries = 0; tries < 2; tries++) {
            if (claims ? claim(process, tag, mask) : probe(process, tag, mask)) {
                return;
            }
            rest.run();
        }
        if (!(claims ? claim(process, tag, mask) : probe(process, tag, mask))) {
            model(process).checkNothingMatches(tag, mask);
        }
    }

    private boolean probe(SimulatedProcess process, long tag, long mask) {
        scenario.note(process, "probes for", new Pattern(tag, mask));
        process.markAwake();
        Request found = process.worker.newRequest();
        if (!process.worker.probe(tag, mask, found)) {
            return false;
        }
        scenario.check(model(process).find(found.tag(), found.length()) != null, process, "found what was never sent");
        if (scenario.oneIn(2)) {
            receive(process, found.tag(), Worker.MASK_EXACT, found.length());
        }
        return true;
    }

    private boolean claim(SimulatedProcess process, long tag, long mask) {
        process.markAwake();
        TaggedMessage claimed = process.worker.claim(tag, mask);
        scenario.note(process, "claims", new Pattern(tag, mask), claimed == null ? "in vain" : claimed.length());
        if (claimed != null) {
            Match match = model(process).addMatch(tag, mask);
            match.claimed = claimed;
            model(process).take(match, claimed.tag(), claimed.length());
        }
        return claimed != null;
    }

    private void receive(SimulatedProcess process, Match match, long room) {
        MemorySegment buffer = process.buffer(scenario.oneIn(4) ? scenario.length() : room);
        Operation receive = process.begin("receive", null, buffer);
        scenario.note("  for", match.claimed != null ? "a claim" : new Pattern(match.tag, match.mask));
        match.receive = receive;
        receive.whenDone(() -> {
            if (receive.hasPlacedData()) {
                model(process).take(match, receive.tag, receive.length + receive.overflow);
            }
        });
        if (match.claimed != null) {
            match.claimed.receive(buffer, 0, buffer.byteSize(), receive.request);
        } else if (scenario.oneIn(4)) {
            process.worker.receive(Payloads.pieces(buffer), match.tag, match.mask, receive.request);
        } else {
            process.worker.receive(buffer, 0, buffer.byteSize(), match.tag, match.mask, receive.request);
        }
    }

    private TagModel model(SimulatedProcess process) {
        return models.computeIfAbsent(process, _ -> new TagModel(scenario));
    }

    private record Pattern(long tag, long mask) {
        @Override
        public String toString() {
            return "side %d channel %d under mask %x".formatted(tag >> Integer.SIZE, tag & CHANNEL, mask);
        }
    }
}
