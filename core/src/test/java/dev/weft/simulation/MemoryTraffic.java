package dev.weft.simulation;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Context;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.testing.Payloads;
import dev.weft.testing.Words;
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
    private static final List<Atomic> ATOMICS = Words.ATOMICS;

    private static final class Window {
        Region region;
        RemoteRegion remote;
        MemorySegment model;
        int writes;

        /** Whether a write began when the owner was long dead, so that no flush may vouch for it. */
        boolean wroteToTheDead;

        final BitSet unfenced = new BitSet();
        final List<Long> notices = new ArrayList<>();
        final List<Long> noticesSeen = new ArrayList<>();
    }

    private final Stage stage;
    private final Map<Side, Window> windows = new LinkedHashMap<>();

    MemoryTraffic(Stage stage) {
        this.stage = stage;
    }

    @Override
    public void act(Side side) {
        if (side.peer.party.dead && !windows.containsKey(side)) {
            return;
        }
        Window window = windows.computeIfAbsent(side, this::open);
        switch (stage.random.nextInt(8)) {
            case 0, 1 -> put(side, window);
            case 2, 3 -> get(side, window);
            case 4 -> atomic(side, window);
            default -> flush(side, window);
        }
    }

    @Override
    public boolean drain(Party party) {
        CompletionQueue notices = party.worker.remoteCompletions();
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
            party.disturb();
        }
        return any;
    }

    @Override
    public void verify() {
        windows.forEach((side, window) -> {
            int seen = window.noticesSeen.size();
            stage.check(
                    seen <= window.notices.size() && window.noticesSeen.equals(window.notices.subList(0, seen)),
                    side,
                    "caused the wrong notices");
            if (side.isReliable()) {
                stage.check(seen == window.notices.size(), side, "lost a notice");
                checkMemory(side, window);
            }
        });
    }

    private Window open(Side side) {
        Window window = new Window();
        Context owner = side.peer.party.context;
        window.region = stage.usesRegions && !stage.oneIn(4)
                ? owner.allocate(stage.longestLength(), Access.ALL)
                : owner.register(stage.nativeBuffer(stage.longestLength()), Access.ALL);
        window.model = Payloads.onHeap(Payloads.fill(window.region.memory(), side.number));
        window.remote = side.endpoint.remoteRegion(window.region.key());
        return window;
    }

    private void put(Side side, Window window) {
        MemorySegment bytes = Payloads.fill(stage.buffer(stage.length()), stage.random.nextLong());
        int offset = place(side, window, (int) bytes.byteSize(), 1);
        window.model.asSlice(offset).copyFrom(bytes);
        Request request = beginWrite("put", side, window, bytes, bytes.byteSize() > 0).request;
        if (stage.oneIn(3)) {
            window.notices.add(stage.random.nextLong());
            window.remote.putWithData(bytes, 0, bytes.byteSize(), offset, window.notices.getLast(), request);
        } else {
            window.remote.put(bytes, 0, bytes.byteSize(), offset, request);
        }
    }

    private void get(Side side, Window window) {
        MemorySegment buffer = stage.buffer(stage.length());
        int offset = place(side, window, (int) buffer.byteSize(), 1);
        MemorySegment expected = Payloads.onHeap(window.model.asSlice(offset, buffer.byteSize()));
        Operation get = side.begin("get", buffer);
        boolean tooLate = side.peer.party.isLongDead() && buffer.byteSize() > 0;
        get.whenDone(() -> {
            if (get.status.isOk()) {
                stage.check(!tooLate, get, "succeeded at a dead owner");
                get.checkReceived(expected);
            }
        });
        window.remote.get(buffer, 0, buffer.byteSize(), offset, get.request);
    }

    private void atomic(Side side, Window window) {
        Atomic kind = stage.pick(ATOMICS);
        long operand = stage.random.nextLong();
        int offset = place(side, window, Long.BYTES, Long.BYTES);
        long before = window.model.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
        window.model.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, Words.apply(kind, before, operand));
        Operation atomic = beginWrite("atomic", side, window, MemorySegment.NULL, true);
        if (stage.oneIn(2)) {
            window.remote.update(kind, offset, operand, atomic.request);
            return;
        }
        atomic.whenDone(() -> stage.check(
                !atomic.status.isOk() || atomic.value == Words.fetched(kind, before), atomic, "fetched a wrong value"));
        window.remote.fetch(kind, offset, operand, atomic.request);
    }

    private Operation beginWrite(String name, Side side, Window window, MemorySegment bytes, boolean isEffective) {
        Operation write = side.begin(name, bytes);
        window.writes++;
        if (side.peer.party.isLongDead() && isEffective) {
            window.wroteToTheDead = true;
            if (window.remote.isDirect()) {
                write.whenDone(() -> stage.check(!write.status.isOk(), write, "succeeded at a dead owner"));
            }
        }
        return write;
    }

    private void flush(Side side, Window window) {
        int writes = window.writes;
        boolean tooLate = window.wroteToTheDead;
        side.flush(() -> {
            stage.check(!tooLate, side, "was flushed to a dead owner");
            if (window.writes == writes) {
                checkMemory(side, window);
            }
        });
    }

    /** Picks an offset, and fences if an access since the last fence overlaps it. */
    private int place(Side side, Window window, int length, int alignment) {
        int offset = stage.random.nextInt(stage.longestLength() - length + 1) & -alignment;
        int overlap = window.unfenced.nextSetBit(offset);
        if (overlap >= 0 && overlap < offset + length) {
            stage.note("fence", side);
            side.endpoint.fence();
            window.unfenced.clear();
        }
        window.unfenced.set(offset, offset + length);
        return offset;
    }

    private void checkMemory(Side side, Window window) {
        stage.check(window.region.memory().mismatch(window.model) < 0, side, "left the wrong bytes in its region");
    }
}
