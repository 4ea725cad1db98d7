package dev.weft.bench.suite;

import dev.weft.bench.contender.Burdened;
import dev.weft.bench.model.Burden;
import dev.weft.bench.model.Case;
import java.util.List;

/** The headline's cases in JVMs that have done much else before. They should stay within 20% of fresh ones. */
public final class Mixed implements Suite {
    @Override
    public String name() {
        return "mixed";
    }

    @Override
    public List<List<Case>> groups(boolean quick) {
        return new Headline()
                .groups(quick).stream()
                        .map(List::getFirst)
                        .map(fresh -> new Case(Burden.MIXED.addTo(fresh.workload()), fresh.metric()))
                        .map(mixed -> List.of(mixed.against(Burdened.BASELINE.name(), WITHIN_A_FIFTH)))
                        .toList();
    }

    @Override
    public Effort effort(boolean quick) {
        return new Effort(quick ? 1 : 3, 0.4);
    }

    @Override
    public boolean isInQuickRun() {
        return false;
    }
}
