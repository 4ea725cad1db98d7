package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Workload;
import dev.weft.bench.scale.Load;
import dev.weft.bench.scale.ScaleMain;
import java.io.IOException;
import java.util.List;

/** Weft with a {@link Load}, whole or in parts that each have their own workers. */
public record Growth(String name, int parts) implements Contender {
    public static final Growth WEFT = new Growth(Results.WEFT, 1);
    public static final Growth BASELINE = new Growth("weft-tenth", 10);

    @Override
    public boolean runs(Workload workload) {
        return Load.TESTS.contains(workload.test());
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        List<String> command = Java.command(
                List.of(),
                ScaleMain.class,
                workload.test(),
                String.valueOf(workload.size() / parts),
                String.valueOf(parts),
                String.valueOf(rig.seconds()));
        return Java.figures(rig.runAlone(workload.transport().environment(), command), 1)
                .getFirst();
    }
}
