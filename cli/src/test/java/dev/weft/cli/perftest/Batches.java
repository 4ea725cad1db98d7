package dev.weft.cli.perftest;

import java.util.ArrayList;
import java.util.List;

/** Batch lines that cover every test, on each side of the protocols' thresholds. */
final class Batches {
    private Batches() {}

    static List<String> everyTest() {
        List<String> lines = new ArrayList<>();
        for (TestKind kind : TestKind.values()) {
            for (int size : kind.command.isAtomic() ? List.of(4, 8) : List.of(8, 20_001, 1_100_000)) {
                lines.add("%s_%d -t %1$s -s %2$d -n %d".formatted(kind.label(), size, size > 100_000 ? 3 : 40));
            }
        }
        lines.addAll(List.of(
                "empty -t tag_lat -s 0",
                "wraps -t ucp_put_lat -s 1 -n 260",
                "probed -t tag_bw -U -C -O 3",
                "tag_pieces -t tag_bw -s 16,48,9000 -i 9000 -D iov,iov",
                "sync_pieces -t tag_sync_lat -s 100:4 -D iov",
                "stream_pieces -t stream_bw -s 100:4 -D iov",
                "active_pieces -t ucp_am_bw -s 100:4 -D iov -H 256",
                "copied -t ucp_am_lat -y -H 8",
                "asleep -t tag_lat -I -E sleep -M multi",
                "threads -t tag_bw -T 2",
                "threads_atomic -t ucp_fadd -T 2 -O 4"));
        return lines;
    }

    static List<String> firstWords(List<String> lines) {
        return lines.stream().map(line -> line.split("[ ,]", 2)[0]).toList();
    }
}
