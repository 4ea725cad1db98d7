package dev.weft.bench.contender;

import dev.weft.bench.model.Results;
import java.util.List;

/** {@code bin/weft perftest}. */
public class Weft extends Perftest {
    @Override
    public String name() {
        return Results.WEFT;
    }

    @Override
    List<String> program(Rig rig) {
        return List.of(rig.checkout().resolve("bin/weft").toString(), "perftest");
    }
}
