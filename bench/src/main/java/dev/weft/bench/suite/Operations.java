package dev.weft.bench.suite;

import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Metric;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.List;
import java.util.stream.Stream;

/** The rest of ucx_perftest's UCP tests, at 8 bytes. Weft should be at least level in each. */
public final class Operations implements Suite {
    private static final List<String> TESTS = List.of(
            "tag_sync_lat",
            "tag_sync_bw",
            "stream_lat",
            "stream_bw",
            "ucp_put_lat",
            "ucp_put_bw",
            "ucp_get",
            "ucp_add",
            "ucp_fadd",
            "ucp_swap",
            "ucp_cswap");

    @Override
    public String name() {
        return "operations";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return Stream.of(Transport.values())
                .flatMap(transport -> TESTS.stream().map(test -> new Workload(transport, test, Long.BYTES)))
                .map(workload -> new Case(workload, workload.isPingPong() ? Metric.LATENCY : Metric.RATE))
                .map(each -> List.of(each.against(NativeUcx.NAME, 1.0)))
                .toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 1 : 3, 0.5);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }
}
