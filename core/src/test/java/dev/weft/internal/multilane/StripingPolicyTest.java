package dev.weft.internal.multilane;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The policy against a model of a network, in ticks. */
class StripingPolicyTest {
    private static final int FRAGMENT = 1000;
    private static final long FLOW = 100 * FRAGMENT;

    private final List<Link> links = new ArrayList<>();
    private StripingPolicy policy;

    private void start(int linkCount, int mostLinks) {
        for (int link = 0; link < linkCount; link++) {
            links.add(new Link(null, null, InetAddress.ofLiteral("10.0.%d.1".formatted(link)), 1));
        }
        policy = new StripingPolicy(links, mostLinks, FRAGMENT, 1_000_000);
    }

    /** Returns what was wanted most often, on links that each carry so many flows at full speed. */
    private List<Integer> run(int ticks, int flowsPerLink) {
        Map<List<Integer>, Integer> seen = new HashMap<>();
        for (int tick = 0; tick < ticks; tick++) {
            policy.onTick(FLOW
                    * Math.max(
                            1,
                            links.stream()
                                    .mapToInt(link -> Math.min(link.wanted, flowsPerLink))
                                    .sum()));
            seen.merge(wanted(), 1, Integer::sum);
        }
        return Collections.max(seen.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private List<Integer> wanted() {
        return links.stream().map(link -> link.wanted).toList();
    }

    private void idle() {
        for (int tick = 0; tick < 100; tick++) {
            policy.onTick(0);
        }
    }

    @Test
    void itKeepsWhatMeasuresFasterUpToTheLimitOfLinks() {
        start(3, 2);

        assertThat(run(5000, 4)).containsExactly(4, 4, 0);
    }

    @Test
    void socketsThatNoLongerHelpAreGivenUp() {
        start(1, 1);
        assertThat(run(500, 8)).containsExactly(8);

        assertThat(run(10_000, 1)).containsExactly(1);
    }

    @Test
    void aSenderThatSpeedsUpByItselfIsSoonBackToOneSocket() {
        start(1, 1);
        for (int tick = 0; tick < 100; tick++) {
            policy.onTick(tick < 16 ? FLOW : 2 * FLOW);
        }

        assertThat(wanted()).containsExactly(1);
    }

    @Test
    void aFlowThatIsFasterThanAnyCapGetsNoTrial() {
        start(1, 1);
        for (int tick = 0; tick < 1000; tick++) {
            policy.onTick(20 * FLOW);
            assertThat(wanted()).containsExactly(1);
        }
    }

    @Test
    void anIdleConnectionWantsNothingAndThenWhatItHadKept() {
        start(2, 2);
        run(100, 1);
        idle();
        assertThat(wanted()).containsExactly(0, 0);

        assertThat(run(1, 1)).containsExactly(1, 1);
    }

    @Test
    void aSlowLinkThatIsLeftDoesNotEndTheWishForTheOthers() {
        start(2, 2);
        run(100, 1);
        for (int tick = 0; tick < 1000; tick++) {
            policy.onTick(tick % 3 == 0 ? FRAGMENT : 0);
        }

        assertThat(wanted()).containsExactly(1, 1);
    }

    @Test
    void itNeedsNoTicksWhileIdleWhateverElseIsWanted() {
        start(1, 1);
        run(100, 1);
        idle();
        links.getFirst().wanted = 1;

        assertThat(policy.onTick(0)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTrialEndsHoweverOftenItIsInterrupted(boolean byIdleness) {
        start(1, 1);
        int trying = 0;
        for (int burst = 0; burst < 100; burst++) {
            run(6, 1);
            trying += links.getFirst().wanted - 1;
            if (byIdleness) {
                idle();
            } else {
                policy.restartTrial();
            }
        }

        assertThat(trying).isBetween(1, 25);
    }
}
