package dev.weft.bench.contender;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Native UCX with the settings that suit the links of a case. */
public record UcxTunedForLinks(String name) implements Contender {
    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        List<ShapedLink> links = measured.transport().links();
        Map<String, String> settings = new HashMap<>();
        settings.put("UCX_MAX_RNDV_RAILS", String.valueOf(links.size()));
        settings.put("UCX_MULTI_LANE_MAX_RATIO", "100");
        settings.put("UCX_TCP_TX_SEG_SIZE", "1m");
        settings.put("UCX_TCP_RX_SEG_SIZE", "1m");
        for (int index = 0; index < links.size(); index++) {
            // See src/main/c/ucx_link_speed.c.
            settings.put(
                    "MEGABITS_" + ShapedLink.device(index),
                    String.valueOf(links.get(index).megabits()));
        }
        return new NativeUcx(name, settings).start(measured, testbed);
    }
}
