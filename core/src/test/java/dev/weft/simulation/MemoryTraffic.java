package dev.weft.simulation;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Context;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.testing.AtomicModel;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts, gets, atomics and flushes. Each side has a region of its own at its peer, and fences before it touches bytes
 * that an earlier access may still be using, so a plain copy that is changed in call order predicts every result.
 */
final class MemoryTraffic implements Traffic {
    private static final List<Atomic> ATOMICS = AtomicModel.ATOMICS;

    private static final class Window {
        Region region;
        RemoteRegion remote;
        MemorySegment model;
        int writes;

        /** Whether a write began when the owner was long dead, so that no flush may guarantee it. */
        boolean wroteAfterDeath;

        final BitSet unfenced = new BitSet();
        final List<Long> notices = new ArrayList<>();
        final List<Long> noticesSeen = new ArrayList<>();
    }

    private final Scenario scenario;
    private final Map<Side, Window> windows = new LinkedHashMap<>();

    MemoryTraffic(Scenario scenario) {
        this.scenario = scenario;
    }

    @Override
    public void act(Side side) {
        if (side.peer.process.dead && !windows.containsKey(side)) {
            return;
        }
        Window window = windows.computeIfAbsent(side, this::open);
        switch (scenario.random.nextInt(8)) {
            case 0, 1 -> put(side, window);
            case 2, 3 -> get(side, window);
            case 4 -> atomic(side, window);
            default -> flush(side, window);
        }
    }

    @Override
    public boolean drain(SimulatedProcess process) {
        CompletionQueue notices = process.worker.remoteCompletions();
        boolean any = notices.size() > 0;
        while (notices.size() > 0) {
            for (Completion notice : notices.read()) {
                windows.values().stream()
                        .filter(window -> window.region.equals(notice.attachment()))
                        .findAny()
                        .orElseThrow()
                        .noticesSeen
                        .add(notice.value());
            }
        }
        if (any) {
            process.markAwake();
        }
        return any;
    }

    @Override
    public void verify() {
        windows.forEach((side, window) -> {
            int seen = window.noticesSeen.size();
            scenario.check(
                    seen <= window.notices.size() && window.noticesSeen.equals(window.notices.subList(0, seen)),
                    side,
                    "caused the wrong notices");
            if (side.isReliable()) {
                scenario.check(seen == window.notices.size(), side, "lost a notice");
                checkMemory(side, window);
            }
        });
    }

    private Window open(Side side) {
        Window window = new Window();
        Context owner = side.peer.process.context;
        window.region = scenario.usesRegions && !scenario.oneIn(4)
                ? owner.allocate(scenario.longestLength(), Access.ALL)
                : owner.register(scenario.nativeBuffer(scenario.longestLength()), Access.ALL);
        window.model = Payloads.onHeap(Payloads.fill(window.region.memory(), side.number));
        window.remote = side.endpoint.remoteRegion(window.region.key());
        return window;
    }

    private void put(Side side, Window window) {
        MemorySegment bytes = Payloads.fill(scenario.buffer(scenario.length()), scenario.random.nextLong());
        int offset = place(side, window, (int) bytes.byteSize(), 1);
        window.model.asSlice(offset).copyFrom(bytes);
        Request request = beginWrite("put", side, window, bytes, bytes.byteSize() > 0).request;
        if (scenario.oneIn(3)) {
            window.notices.add(scenario.random.nextLong());
            window.remote.putWithData(bytes, 0, bytes.byteSize(), offset, window.notices.getLast(), request);
        } else {
            window.remote.put(bytes, 0, bytes.byteSize(), offset, request);
        }
    }

    private void get(Side side, Window window) {
        MemorySegment buffer = scenario.buffer(scenario.length());
        int offset = place(side, window, (int) buffer.byteSize(), 1);
        MemorySegment expected = Payloads.onHeap(window.model.asSlice(offset, buffer.byteSize()));
        Operation get = side.begin("get", buffer);
        boolean tooLate = side.peer.process.isLongDead() && buffer.byteSize() > 0;
        get.whenDone(() -> {
            if (get.status.isOk()) {
                scenario.check(!tooLate, get, "succeeded at a dead owner");
                get.checkReceived(expected);
            }
        });
        window.remote.get(buffer, 0, buffer.byteSize(), offset, get.request);
    }

    private void atomic(Side side, Window window) {
        Atomic kind = scenario.pick(ATOMICS);
        long operand = scenario.random.nextLong();
        int offset = place(side, window, Long.BYTES, Long.BYTES);
        long before = window.model.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
        window.model.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, AtomicModel.apply(kind, before, operand));
        Operation atomic = beginWrite("atomic", side, window, MemorySegment.NULL, true);
        if (scenario.oneIn(2)) {
            window.remote.update(kind, offset, operand, atomic.request);
            return;
        }
        atomic.whenDone(() -> scenario.check(
                !atomic.status.isOk() || atomic.value == AtomicModel.fetched(kind, before),
                atomic,
                "fetched a wrong value"));
        window.remote.fetch(kind, offset, operand, atomic.request);
    }

    private Operation beginWrite(String name, Side side, Window window, MemorySegment bytes, boolean isEffective) {
        Operation write = side.begin(name, bytes);
        window.writes++;
        if (side.peer.process.isLongDead() && isEffective) {
            window.wroteAfterDeath = true;
            if (window.remote.isDirect()) {
                write.whenDone(() -> scenario.check(!write.status.isOk(), write, "succeeded at a dead owner"));
            }
        }
        return write;
    }

    private void flush(Side side, Window window) {
        int writes = window.writes;
        boolean tooLate = window.wroteAfterDeath;
        side.flush(() -> {
            scenario.check(!tooLate, side, "was flushed to a dead owner");
            if (window.writes == writes) {
                checkMemory(side, window);
            }
        });
    }

    /** Picks an offset, and fences if an access since the last fence overlaps it. */
    private int place(Side side, Window window, int length, int alignment) {
        int offset = scenario.random.nextInt(scenario.longestLength() - length + 1) & -alignment;
        int overlap = window.unfenced.nextSetBit(offset);
        if (overlap >= 0 && overlap < offset + length) {
            scenario.note("fence", side);
            side.endpoint.fence();
            window.unfenced.clear();
        }
        window.unfenced.set(offset, offset + length);
        return offset;
    }

    private void checkMemory(Side side, Window window) {
        scenario.check(window.region.memory().mismatch(window.model) < 0, side, "left the wrong bytes in its region");
    }
}
