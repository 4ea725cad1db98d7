package dev.weft.bench;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Workload;
import dev.weft.bench.suite.Suite;
import java.util.List;

/** A group of cases, and the contenders that take turns at it. */
record Heat(Suite suite, List<Case> cases, List<Contender> contenders, Suite.Effort effort) {
    List<Workload> workloadsOf(Contender contender) {
        return cases.stream()
                .map(Case::workload)
                .distinct()
                .filter(contender::runs)
                .toList();
    }

    /** Returns who runs when. Every other round is reversed, so that a drift of the machine favours nobody. */
    List<Contender> turnsOfRound(int round) {
        return round % 2 == 0 ? contenders : contenders.reversed();
    }

    int turns() {
        return effort.runs() * contenders.size();
    }

    String name() {
        return nameOf(cases);
    }

    /** Returns the first case's id, which for a sweep ends in the range of sizes. */
    static String nameOf(List<Case> cases) {
        Workload first = cases.getFirst().workload();
        long lastSize = cases.getLast().workload().size();
        return first.size() == lastSize ? first.id() : first.id() + ".." + Workload.abbreviate(lastSize);
    }
}
