package dev.weft.cli.info;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.WeftException;
import dev.weft.cli.info.ProtocolProbe.Range;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** For each kind of Weft peer, the lane that an endpoint would use, and the protocol by message size. */
final class EndpointSection implements Section {
    /** ucx_info's letters. The last two, wake-up and error handling, are always on and change nothing here. */
    static final String FEATURES = "tmsrawe";

    private record Finding(
            PeerLocation location,
            List<String> lanes,
            Map<String, String> rejectedLanes,
            List<Range> ranges,
            Optional<String> problem) {}

    private final List<Finding> findings;

    EndpointSection(Config config, List<PeerLocation> locations, String features) {
        findings = locations.stream()
                .map(location -> examine(config, location, features))
                .toList();
    }

    @Override
    public String name() {
        return "endpoints";
    }

    @Override
    public Object data() {
        return findings.stream()
                .map(finding -> Json.object(
                        "peer", finding.location().name().toLowerCase(Locale.ROOT),
                        "lanes", finding.lanes(),
                        "rejectedLanes", finding.rejectedLanes(),
                        "protocols",
                                finding.ranges().stream()
                                        .map(EndpointSection::data)
                                        .toList(),
                        "problem", finding.problem()))
                .toList();
    }

    @Override
    public void print(PrintWriter out) {
        for (Finding finding : findings) {
            String lanes = finding.problem().orElse(String.join(" ", finding.lanes()));
            out.println("# Endpoint to " + finding.location().description + ": " + lanes);
            finding.rejectedLanes().forEach((lane, reason) -> out.println("#   not " + lane + ": " + reason));
            for (Range range : finding.ranges()) {
                String sizes = range.from() + ".." + (range.to() == Long.MAX_VALUE ? "inf" : range.to());
                out.printf("#   %-9s %-18s %s%n", range.operation(), sizes, range.protocol());
            }
        }
    }

    private static Object data(Range range) {
        return Json.object(
                "operation", range.operation(),
                "from", range.from(),
                "to", Optional.of(range.to()).filter(size -> size != Long.MAX_VALUE),
                "protocol", range.protocol());
    }

    private static Finding examine(Config config, PeerLocation location, String features) {
        try (Context context = Context.open(location.simulate(config))) {
            ProtocolProbe probe = new ProtocolProbe(context, location);
            List<Range> ranges = new ArrayList<>();
            FEATURES.chars()
                    .filter(letter -> features.indexOf(letter) >= 0)
                    .forEach(letter -> ranges.addAll(ranges(probe, letter)));
            // Hides the reason that comes from the setting which simulates another host.
            Map<String, String> rejected = location == PeerLocation.INTER ? Map.of() : probe.endpoint.rejectedLanes();
            return new Finding(location, probe.endpoint.lanes(), rejected, ranges, Optional.empty());
        } catch (WeftException e) {
            return new Finding(
                    location,
                    List.of(),
                    Map.of(),
                    List.of(),
                    Optional.of(e.status().toString()));
        }
    }

    private static List<Range> ranges(ProtocolProbe probe, int feature) {
        return switch (feature) {
            case 't' -> probe.tagged();
            case 'm' -> probe.active();
            case 's' -> probe.stream();
            case 'r' -> probe.oneSided("put, get", 0, Long.MAX_VALUE);
            case 'a' -> probe.oneSided("atomic", Integer.BYTES, Long.BYTES);
            default -> List.of();
        };
    }
}
