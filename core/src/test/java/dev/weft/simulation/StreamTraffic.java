package dev.weft.simulation;

import dev.weft.Status;
import dev.weft.testing.Payloads;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Streams: what a side's receives got, joined up, is the start of what its peer's sends held. */
final class StreamTraffic implements Traffic {
    private record Flow(List<Operation> sends, List<Operation> receives, List<Operation> fullReceives) {}

    private final Scenario scenario;

    /** By the sending side. */
    private final Map<Side, Flow> flows = new LinkedHashMap<>();

    StreamTraffic(Scenario scenario) {
        this.scenario = scenario;
    }

    @Override
    public void act(Side side) {
        if (scenario.oneIn(3)) {
            receive(side, 1 + scenario.length(), scenario.oneIn(2));
        } else {
            send(side, scenario.length());
        }
    }

    void send(Side side, long length) {
        MemorySegment bytes = Payloads.fill(scenario.buffer(length), scenario.random.nextLong());
        Operation send = side.begin("stream send", bytes);
        flowFrom(side).sends.add(send);
        if (scenario.oneIn(4)) {
            side.endpoint.stream().send(Payloads.pieces(bytes), send.request);
        } else {
            side.endpoint.stream().send(bytes, 0, bytes.byteSize(), send.request);
        }
    }

    @Override
    public boolean drain(SimulatedProcess process) {
        boolean any = false;
        for (Side side : process.sides) {
            if (side.isUsable() && side.endpoint.stream().available() > 0) {
                receive(side, side.endpoint.stream().available(), false);
                any = true;
            }
        }
        return any;
    }

    @Override
    public void checkProgress() {
        flows.forEach((side, flow) -> {
            long unread = 0;
            for (Operation send : flow.sends) {
                unread += side.mustDeliver(send) ? send.buffer.byteSize() : 0;
            }
            for (Operation receive : flow.receives) {
                if (!receive.isDone()) {
                    long needed = flow.fullReceives.contains(receive) ? receive.buffer.byteSize() : 1;
                    scenario.check(!side.isLive() || unread < needed, receive, "waits for bytes that were sent");
                    return;
                }
                unread -= receive.length;
            }
        });
    }

    @Override
    public void verify() {
        flows.forEach((side, flow) -> {
            ByteArrayOutputStream sent = new ByteArrayOutputStream();
            int owed = 0;
            for (Operation send : flow.sends) {
                if (!send.isWithdrawn()) {
                    sent.writeBytes(send.contents().toArray(ValueLayout.JAVA_BYTE));
                    owed = side.mustDeliver(send) && send.length > 0 ? sent.size() : owed;
                }
            }
            MemorySegment expected = MemorySegment.ofArray(sent.toByteArray());
            long position = 0;
            for (Operation receive : flow.receives) {
                long end = position + receive.length;
                scenario.check(end <= sent.size(), receive, "got more than was sent");
                Payloads.assertPrefix(receive.contents(), expected.asSlice(position, receive.length));
                scenario.check(
                        !receive.status.equals(Status.END_OF_STREAM) || (side.isClosed() && end == sent.size()),
                        receive,
                        "saw an orderly end that was none");
                position = end;
            }
            scenario.check(position >= owed, side, "lost stream bytes");
        });
    }

    void receive(Side side, long length, boolean fully) {
        MemorySegment buffer = scenario.buffer(length);
        Operation receive = side.process.begin(fully ? "full stream receive" : "stream receive", side, buffer);
        flowFrom(side.peer).receives.add(receive);
        receive.whenDone(() -> scenario.check(
                !receive.status.isOk() || receive.length >= (fully ? length : 1), receive, "succeeded too soon"));
        if (fully) {
            flowFrom(side.peer).fullReceives.add(receive);
            side.endpoint.stream().receiveFully(buffer, 0, length, receive.request);
        } else {
            side.endpoint.stream().receive(buffer, 0, length, receive.request);
        }
    }

    private Flow flowFrom(Side sender) {
        return flows.computeIfAbsent(sender, _ -> new Flow(new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
    }
}
