package dev.weft.simulation;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Status;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Active messages, whose header holds their number. A handler receives, keeps, refuses or drops each at random. */
final class ActiveTraffic implements Traffic {
    private static final int ID = 9;
    private static final ActiveOptions ANNOUNCED = ActiveOptions.NO_REPLY.withRendezvous();
    private static final List<ActiveOptions> OPTIONS =
            List.of(ActiveOptions.NO_REPLY, ActiveOptions.REPLY, ActiveOptions.REPLY.withEager(), ANNOUNCED);

    private static final class Message {
        Operation send;
        MemorySegment header;
        ActiveOptions options;
        boolean handled;
        boolean cameWithData;
        boolean refused;
        ActiveMessage kept;
        Operation receive;
    }

    private final Stage stage;
    private final List<Message> messages = new ArrayList<>();
    private final Map<Side, Integer> latestBySender = new HashMap<>();

    ActiveTraffic(Stage stage) {
        this.stage = stage;
    }

    void add(Party party) {
        party.worker.onActiveMessage(ID, arrived -> handle(party, arrived));
    }

    @Override
    public void act(Side side) {
        if (stage.oneIn(5) && drain(side.party)) {
            return;
        }
        Message message = new Message();
        MemorySegment data = Payloads.fill(side.party.buffer(stage.length()), messages.size());
        int padding = stage.oneIn(40) ? ActiveMessage.MAX_HEADER_LENGTH - Long.BYTES : stage.random.nextInt(80);
        message.header = Payloads.fill(stage.buffer(Long.BYTES + padding), -1);
        message.header.copyFrom(Payloads.word(messages.size()));
        message.options = stage.pick(OPTIONS);
        message.send = side.begin("active send", data);
        messages.add(message);
        message.send.cancelsAtOnce = () -> (stage.isAtRest && side.isLive())
                || (message.options.equals(ANNOUNCED) && (!message.handled || message.kept != null));
        side.endpoint.sendActive(ID, message.header, data, 0, data.byteSize(), message.options, message.send.request);
    }

    @Override
    public boolean drain(Party party) {
        boolean any = false;
        for (Message message : messages) {
            if (message.kept != null && message.send.side.peer.party == party) {
                settle(message, message.kept);
                message.kept = null;
                any = true;
            }
        }
        return any;
    }

    @Override
    public void verify() {
        for (Message message : messages) {
            Operation send = message.send;
            Side side = send.side;
            Operation receive = message.receive;
            boolean placed = receive != null && receive.hasPlacedData();
            stage.check(message.handled || !side.owes(send), send, "was lost");
            boolean received = message.cameWithData || (placed && !receive.hasDiscarded());
            stage.check(!send.isWithdrawn() || !received, send, "was cancelled, yet received");
            boolean owed = side.isReliable() && side.owes(send);
            if (owed) {
                stage.check(send.status.isOk() != message.refused, send, "does not tell what its handler did");
            }
            if (placed || (owed && receive != null && !receive.hasFailedForItsBuffer())) {
                receive.checkReceived(send.contents());
            }
        }
    }

    private void handle(Party party, ActiveMessage arrived) {
        int number = (int) Payloads.wordIn(arrived.header());
        Message message = messages.get(number);
        Side side = message.send.side;
        stage.note("  handler for", message.send);
        Integer before = latestBySender.put(side, number);
        stage.check(before == null || before < number, message.send, "reached its handler twice or out of order");
        stage.check(side.peer.party == party, message.send, "reached the wrong worker");
        stage.check(arrived.header().mismatch(message.header) < 0, message.send, "has the wrong header");
        stage.check(arrived.length() == message.send.buffer.byteSize(), message.send, "has the wrong length");
        stage.check(
                (arrived.replyEndpoint() != null) == message.options.hasReply(), message.send, "has the wrong reply");
        if (message.options.hasReply()) {
            party.replyEndpoints.add(arrived.replyEndpoint());
        }
        message.handled = true;
        message.cameWithData = arrived.isDataHere();
        switch (stage.random.nextInt(4)) {
            case 0 -> message.kept = arrived.keep();
            case 1 -> {}
            default -> settle(message, arrived);
        }
    }

    private void settle(Message message, ActiveMessage arrived) {
        Party party = message.send.side.peer.party;
        if (stage.oneIn(5)) {
            party.disturb();
            message.refused = !arrived.isDataHere();
            arrived.reject(Status.REJECTED);
        } else {
            MemorySegment buffer = party.buffer(stage.oneIn(5) ? stage.length() : arrived.length());
            message.receive = party.begin("active receive", null, buffer);
            arrived.receive(buffer, 0, buffer.byteSize(), message.receive.request);
        }
    }
}
