package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.internal.security.CountedEngines;
import java.util.ArrayList;
import java.util.List;

/** The secrets of a secured run. Its members all have one in common, and some have a second. */
final class Secrets {
    private static final String COMMON = "common-secret-of-the-simulation";
    private static final String OLD = "earlier-secret-of-the-simulation";
    private static final String NEW = "later-secret-of-the-simulation";
    private static final String WRONG = "secret-of-some-other-simulation";

    private final Scenario scenario;
    private final List<CountedEngines> engines = new ArrayList<>();

    Secrets(Scenario scenario) {
        this.scenario = scenario;
    }

    Config forMember(Config config) {
        return scenario.isSecured
                ? with(config, scenario.pick(List.of(COMMON, COMMON, COMMON, OLD + "," + COMMON, COMMON + "," + NEW)))
                : config;
    }

    Config forStranger(Config config) {
        return with(config, WRONG);
    }

    /** Mostly gives the secret's engines in code, where they can be counted. */
    private Config with(Config config, String secrets) {
        if (scenario.oneIn(4)) {
            return config.with("WEFT_SECRET", secrets);
        }
        engines.add(new CountedEngines(secrets));
        return engines.getLast().secure(config);
    }

    void checkEnginesReleased() {
        scenario.check(engines.stream().allMatch(CountedEngines::areAllReleased), "an engine", "was not released once");
    }
}
