package dev.weft.bench.peer;

import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Collects puts, and makes one call and one flush for so many of them. The last one is read back. */
final class RangePuts implements OneSided {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final WeftLink link;
    private final RemoteRegion remote;
    private final Request request;
    private final Payload payload;
    private final MemorySegment local;
    private final SegmentList sources = new SegmentList();
    private final long[] places;
    private final long size;
    private long place;
    private long count;

    RangePuts(WeftLink link, Traffic traffic) {
        this.link = link;
        remote = link.openRemoteRegions()[0];
        request = link.worker().newRequest();
        size = traffic.size();
        payload = new Payload(traffic.size());
        places = new long[traffic.number("ranges", 0)];
        local = Arena.ofConfined().allocate(size * places.length, Traffic.PAGE);
    }

    @Override
    public void startNext() {
        place = (place + size) % remote.length();
        long offset = sources.count() * size;
        payload.write(local, offset, false);
        places[sources.count()] = place;
        sources.add(local, offset, size);
        count++;
        if (sources.count() == places.length) {
            putAll();
        }
    }

    private void putAll() {
        remote.put(sources, places, request);
        link.worker().flush(request.await(TIMEOUT));
        request.await(TIMEOUT);
        sources.clear();
    }

    @Override
    public void finishAll() {
        putAll();
        remote.get(local, 0, size, place, request);
        request.await(TIMEOUT);
        payload.check(local, 0, count);
    }
}
