package dev.weft.internal.protocol.tag;

import dev.weft.internal.link.Operation;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All posted receives by their numbers. Each keeps its place in its {@code remoteId}, and leaves a hole when it goes. */
final class PostingOrder {
    private static final int SMALLEST = 16;

    private @Nullable Operation[] receives = new Operation[SMALLEST];
    private long[] sequences = new long[SMALLEST];
    private int end;

    PostingOrder(List<Operation> inOrder) {
        inOrder.forEach(this::add);
    }

    void add(Operation receive) {
        if (end == receives.length) {
            closeHoles();
        }
        receive.remoteId = end;
        sequences[end] = receive.sequence;
        receives[end++] = receive;
    }

    void remove(Operation receive) {
        receives[(int) receive.remoteId] = null;
        while (end > 0 && receives[end - 1] == null) {
            end--;
        }
    }

    @Nullable
    Operation firstFrom(long sequence) {
        int found = Arrays.binarySearch(sequences, 0, end, sequence);
        for (int place = found >= 0 ? found : ~found; place < end; place++) {
            if (receives[place] != null) {
                return receives[place];
            }
        }
        return null;
    }

    private void closeHoles() {
        int oldEnd = end;
        end = 0;
        for (int place = 0; place < oldEnd; place++) {
            Operation receive = receives[place];
            if (receive != null) {
                receives[place] = null;
                add(receive);
            }
        }
        if (end > receives.length / 2) {
            receives = Arrays.copyOf(receives, 2 * receives.length);
            sequences = Arrays.copyOf(sequences, receives.length);
        }
    }
}
