package dev.weft.bench.contender;

import dev.weft.bench.model.Burden;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.util.List;

/** Weft with a {@link Burden}, or the same loop without it. */
public record Burdened(String name, boolean carries) implements Contender {
    public static final Burdened WEFT = new Burdened(Results.WEFT, true);
    public static final Burdened BASELINE = new Burdened("weft-plain", false);

    @Override
    public boolean runs(Workload workload) {
        return Burden.of(workload).isPresent();
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        Workload plain = Burden.of(workload).orElseThrow().removeFrom(workload);
        boolean active =
                List.of(Workload.ACTIVE_PING_PONG, Workload.ACTIVE_ONE_WAY).contains(plain.test());
        return (active ? WeftLoop.ACTIVE : WeftLoop.TAGGED).measure(carries ? workload : plain, rig);
    }
}
