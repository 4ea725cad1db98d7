package dev.weft.bench.contender;

import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.util.Map;

/** ucx_perftest 1.22 with TCP segments of 1 MiB. It runs only the messages that outgrow the default segment. */
public final class TunedUcx extends NativeUcx {
    public static final String TUNED_NAME = "ucx-tuned";

    private static final long DEFAULT_SEGMENT = 8192;

    @Override
    public String name() {
        return TUNED_NAME;
    }

    @Override
    public boolean runs(Workload workload) {
        return super.runs(workload) && workload.transport() == Transport.TCP && workload.size() >= DEFAULT_SEGMENT;
    }

    @Override
    Map<String, String> tuning() {
        return Map.of("UCX_TCP_TX_SEG_SIZE", "1m", "UCX_TCP_RX_SEG_SIZE", "1m");
    }
}
