package dev.weft.bench.measure;

import dev.weft.bench.contender.Contender;
import java.util.List;
import java.util.stream.Stream;

/** Contenders, and the cases in which they are compared. A ratio is the subject's speed over a rival's. */
public record Suite(String name, Contender subject, List<Contender> rivals, List<Case> cases) {
    public Suite withCases(List<Case> others) {
        return new Suite(name, subject, rivals, others);
    }

    List<Contender> contenders() {
        return Stream.concat(Stream.of(subject), rivals.stream()).toList();
    }
}
