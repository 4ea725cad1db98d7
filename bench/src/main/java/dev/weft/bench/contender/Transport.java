package dev.weft.bench.contender;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How the two processes reach each other. */
public enum Transport {
    SHM("Shared memory", "sm,self", List.of()),
    TCP("TCP loopback", "tcp", List.of()),
    EQUAL_LINKS("Four equal links", "tcp", ShapedLink.of(1000, 1000, 1000, 1000)),
    UNEQUAL_LINKS("Three unequal links", "tcp", ShapedLink.of(1000, 400, 100)),
    CAPPED_FLOWS("One link that caps each flow", "tcp", List.of(new ShapedLink(1000, 250)));

    private final String title;
    private final String setting;

    @SuppressWarnings("ImmutableEnumChecker") // each list is unmodifiable
    private final List<ShapedLink> links;

    Transport(String title, String setting, List<ShapedLink> links) {
        this.title = title;
        this.setting = setting;
        this.links = links;
    }

    public String title() {
        return title;
    }

    String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the links between the two processes' hosts, or none if they share a host. */
    List<ShapedLink> links() {
        return links;
    }

    /** Returns the settings that make Weft and native UCX use it. */
    Map<String, String> environment() {
        String devices =
                IntStream.range(0, links.size()).mapToObj(ShapedLink::device).collect(Collectors.joining(","));
        return Map.of("UCX_TLS", setting, "UCX_NET_DEVICES", links.isEmpty() ? "lo" : devices);
    }
}
