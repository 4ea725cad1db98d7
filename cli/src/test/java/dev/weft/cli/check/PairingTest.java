package dev.weft.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PairingTest {
    @Test
    void fewPortsAreTriedInEveryPair() {
        assertThat(tried(rails(3), _ -> true)).hasSize(9).doesNotHaveDuplicates();
    }

    @Test
    void eightRailsNeedEightTrials() {
        assertThat(tried(rails(8), route -> route.here().equals(route.there()))).hasSize(8);
    }

    @Test
    void railsThatAreCabledInReverseAreAllFound() {
        Pairing pairing = rails(8);

        List<Route> tried =
                tried(pairing, route -> Integer.parseInt(route.here()) + Integer.parseInt(route.there()) == 7);

        assertThat(tried).allMatch(pairing::bothPortsReachOthers);
        assertThat(pairing.untried()).allMatch(pairing::bothPortsReachOthers);
    }

    @Test
    void aDeadPortIsTriedWithEveryOtherAndIsNotExcused() {
        Pairing pairing = rails(8);

        assertThat(tried(pairing, route -> !route.here().equals("3")))
                .filteredOn(route -> route.here().equals("3"))
                .hasSize(8)
                .noneMatch(pairing::bothPortsReachOthers);
    }

    @Test
    void theTrialsAreBoundedWhenNothingConnects() {
        assertThat(tried(rails(16), _ -> false)).hasSize(48);
    }

    @Test
    void loopbackIsNotTriedBetweenHosts() {
        List<Port> ports = List.of(new Port("tcp", "lo", "", ""), new Port("tcp", "eth0", "", ""));

        assertThat(tried(new Pairing(ports, ports, false), _ -> true))
                .containsExactly(new Route("tcp", "eth0", "eth0"));
    }

    private static Pairing rails(int count) {
        List<Port> ports = IntStream.range(0, count)
                .mapToObj(rail -> new Port("rc_verbs", "" + rail, "", ""))
                .toList();
        return new Pairing(ports, ports, false);
    }

    private static List<Route> tried(Pairing pairing, Predicate<Route> connects) {
        List<Route> tried = new ArrayList<>();
        for (Optional<Route> next = pairing.next(); next.isPresent(); next = pairing.next()) {
            tried.add(next.get());
            next.filter(connects).ifPresent(pairing::connected);
        }
        return tried;
    }
}
