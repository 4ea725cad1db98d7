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

    private final Scenario scenario;
    private final List<Message> messages = new ArrayList<>();
    private final Map<Side, Integer> latestBySender = new HashMap<>();

    ActiveTraffic(Scenario scenario) {
        this.scenario = scenario;
    }

    void add(SimulatedProcess process) {
        process.worker.onActiveMessage(ID, arrived -> handle(process, arrived));
    }

    @Override
    public void act(Side side) {
        if (scenario.oneIn(5) && drain(side.process)) {
            return;
        }
        Message message = new Message();
        MemorySegment data = Payloads.fill(side.process.buffer(scenario.length()), messages.size());
        int padding = scenario.oneIn(40) ? ActiveMessage.MAX_HEADER_LENGTH - Long.BYTES : scenario.random.nextInt(80);
        message.header = Payloads.fill(scenario.buffer(Long.BYTES + padding), -1);
        message.header.copyFrom(Payloads.word(messages.size()));
        message.options = scenario.pick(OPTIONS);
        message.send = side.begin("active send", data);
        messages.add(message);
        message.send.cancelsAtOnce = () -> (scenario.isAtRest && side.isLive())
                || (message.options.equals(ANNOUNCED) && (!message.handled || message.kept != null));
        side.endpoint.sendActive(ID, message.header, data, 0, data.byteSize(), message.options, message.send.request);
    }

    @Override
    public boolean drain(SimulatedProcess process) {
        boolean any = false;
        for (Message message : messages) {
            if (message.kept != null && message.send.side.peer.process == process) {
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
            scenario.check(message.handled || !side.mustDeliver(send), send, "was lost");
            boolean received = message.cameWithData || (placed && !receive.hasDiscarded());
            scenario.check(!send.isWithdrawn() || !received, send, "was cancelled, yet received");
            boolean owed = side.isReliable() && side.mustDeliver(send);
            if (owed) {
                scenario.check(send.status.isOk() != message.refused, send, "does not tell what its handler did");
            }
            if (placed || (owed && receive != null && !receive.hasFailedForItsBuffer())) {
                receive.checkReceived(send.contents());
            }
        }
    }

    private void handle(SimulatedProcess process, ActiveMessage arrived) {
        int number = (int) Payloads.wordIn(arrived.header());
        Message message = messages.get(number);
        Side side = message.send.side;
        scenario.note("  handler for", message.send);
        Integer before = latestBySender.put(side, number);
        scenario.check(before == null || before < number, message.send, "reached its handler twice or out of order");
        scenario.check(side.peer.process == process, message.send, "reached the wrong worker");
        scenario.check(arrived.header().mismatch(message.header) < 0, message.send, "has the wrong header");
        scenario.check(arrived.length() == message.send.buffer.byteSize(), message.send, "has the wrong length");
        scenario.check(
                (arrived.replyEndpoint() != null) == message.options.hasReply(), message.send, "has the wrong reply");
        if (message.options.hasReply()) {
            process.replyEndpoints.add(arrived.replyEndpoint());
        }
        message.handled = true;
        message.cameWithData = arrived.isDataHere();
        switch (scenario.random.nextInt(4)) {
            case 0 -> message.kept = arrived.keep();
            case 1 -> {}
            default -> settle(message, arrived);
        }
    }

    private void settle(Message message, ActiveMessage arrived) {
        SimulatedProcess process = message.send.side.peer.process;
        if (scenario.oneIn(5)) {
            process.markAwake();
            message.refused = !arrived.isDataHere();
            arrived.reject(Status.REJECTED);
        } else {
            MemorySegment buffer = process.buffer(scenario.oneIn(5) ? scenario.length() : arrived.length());
            message.receive = process.begin("active receive", null, buffer);
            arrived.receive(buffer, 0, buffer.byteSize(), message.receive.request);
        }
    }
}
