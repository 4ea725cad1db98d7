package dev.weft.internal.protocol.tag;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All posted receives, sorted by their numbers. One that goes leaves a hole, which keeps its number. */
final class PostingOrder {
    private static final int SMALLEST = 16;

    private @Nullable TagReceive[] receives = new TagReceive[SMALLEST];
    private long[] sequences = new long[SMALLEST];
    private int end;

    PostingOrder(List<TagReceive> inOrder) {
        inOrder.forEach(this::add);
    }

    /** Adds a receive, which is the latest unless it has gone back to waiting. */
    void add(TagReceive receive) {
        if (end == receives.length) {
            closeHoles();
        }
        int place = placeOf(receive.sequence);
        int hole = place;
        while (hole < end && receives[hole] != null) {
            hole++;
        }
        System.arraycopy(receives, place, receives, place + 1, hole - place);
        System.arraycopy(sequences, place, sequences, place + 1, hole - place);
        receives[place] = receive;
        sequences[place] = receive.sequence;
        end = Math.max(end, hole + 1);
    }

    void remove(TagReceive receive) {
        receives[placeOf(receive.sequence)] = null;
        while (end > 0 && receives[end - 1] == null) {
            end--;
        }
    }

    @Nullable
    TagReceive firstFrom(long sequence) {
        for (int place = placeOf(sequence); place < end; place++) {
            if (receives[place] != null) {
                return receives[place];
            }
        }
        return null;
    }

    private int placeOf(long sequence) {
        int found = Arrays.binarySearch(sequences, 0, end, sequence);
        return found >= 0 ? found : ~found;
    }

    private void closeHoles() {
        int kept = 0;
        for (int place = 0; place < end; place++) {
            if (receives[place] != null) {
                sequences[kept] = sequences[place];
                receives[kept++] = receives[place];
            }
        }
        Arrays.fill(receives, kept, end, null);
        end = kept;
        if (end > receives.length / 2) {
            receives = Arrays.copyOf(receives, 2 * receives.length);
            sequences = Arrays.copyOf(sequences, receives.length);
        }
    }
}
