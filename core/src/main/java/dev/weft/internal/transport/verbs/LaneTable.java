package dev.weft.internal.transport.verbs;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A port's lanes, by the queue pair's number that each completion carries. A lookup boxes no number. */
final class LaneTable {
    private static final class Entry {
        final int number;
        final VerbsLane lane;

        @Nullable
        Entry next;

        Entry(int number, VerbsLane lane) {
            this.number = number;
            this.lane = lane;
        }
    }

    private @Nullable Entry[] buckets = new Entry[8];
    private int size;

    /** Returns null for a queue pair that has been destroyed. */
    @Nullable
    VerbsLane find(int number) {
        for (Entry entry = buckets[bucket(number)]; entry != null; entry = entry.next) {
            if (entry.number == number) {
                return entry.lane;
            }
        }
        return null;
    }

    void add(int number, VerbsLane lane) {
        if (++size > buckets.length) {
            List<Entry> entries = entries();
            buckets = new Entry[2 * buckets.length];
            entries.forEach(this::insert);
        }
        insert(new Entry(number, lane));
    }

    void remove(int number) {
        Entry entry = buckets[bucket(number)];
        buckets[bucket(number)] = null;
        while (entry != null) {
            Entry next = entry.next;
            if (entry.number == number) {
                size--;
            } else {
                insert(entry);
            }
            entry = next;
        }
    }

    List<VerbsLane> all() {
        return entries().stream().map(entry -> entry.lane).toList();
    }

    private List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (Entry first : buckets) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                entries.add(entry);
            }
        }
        return entries;
    }

    private void insert(Entry entry) {
        int bucket = bucket(entry.number);
        entry.next = buckets[bucket];
        buckets[bucket] = entry;
    }

    /** Fibonacci hashing, since a device may number its queue pairs in any stride. */
    private int bucket(int number) {
        return (number * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(buckets.length - 1);
    }
}
