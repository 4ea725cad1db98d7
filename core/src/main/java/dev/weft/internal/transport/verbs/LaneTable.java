package dev.weft.internal.transport.verbs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A port's lanes, by the queue pair's number that each completion carries. */
final class LaneTable {
    private final List<VerbsLane> lanes = new ArrayList<>();

    /** Sorted, and parallel to the lanes. */
    private int[] numbers = new int[8];

    /** Returns null for a queue pair that has been destroyed. */
    @Nullable
    VerbsLane find(int number) {
        int index = Arrays.binarySearch(numbers, 0, lanes.size(), number);
        return index < 0 ? null : lanes.get(index);
    }

    void add(int number, VerbsLane lane) {
        int count = lanes.size();
        if (count == numbers.length) {
            numbers = Arrays.copyOf(numbers, 2 * count);
        }
        int index = -Arrays.binarySearch(numbers, 0, count, number) - 1;
        System.arraycopy(numbers, index, numbers, index + 1, count - index);
        numbers[index] = number;
        lanes.add(index, lane);
    }

    void remove(int number) {
        int index = Arrays.binarySearch(numbers, 0, lanes.size(), number);
        lanes.remove(index);
        System.arraycopy(numbers, index + 1, numbers, index, lanes.size() - index);
    }

    List<VerbsLane> all() {
        return List.copyOf(lanes);
    }
}
