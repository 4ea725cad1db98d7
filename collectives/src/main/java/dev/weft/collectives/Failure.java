package dev.weft.collectives;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Why a group is broken, or one transfer has failed. */
record Failure(
        GroupException.Reason reason,
        String message,
        @Nullable Throwable cause) {
    private static final int MOST_NAMED = 16;

    Failure(GroupException.Reason reason, String message) {
        this(reason, message, null);
    }

    /** Returns text such as "rank 3 has" or "ranks 3, 5 have", with the form of the verb that fits. */
    static String ranks(int[] ranks, String singular, String plural) {
        String named = Arrays.stream(ranks)
                .limit(MOST_NAMED)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(", "));
        String more = ranks.length > MOST_NAMED ? " and " + (ranks.length - MOST_NAMED) + " more" : "";
        return ranks.length == 1 ? "rank " + named + " " + singular : "ranks " + named + more + " " + plural;
    }
}
