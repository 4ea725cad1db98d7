package dev.weft.interop;

import dev.weft.EndpointOptions;
import dev.weft.interop.peer.Release;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The parameters of one test case. A setting of {@code null} is left at its default. */
record Setup(
        Release release, Way way, boolean peerMode, Map<String, String> nativeSettings, Map<String, String> settings) {
    /** How the two sides connect. */
    enum Way {
        WEFT_LISTENS,
        NATIVE_LISTENS,
        /** By worker address; Weft has sent a message before the native side makes its endpoint. */
        WEFT_FIRST,
        NATIVE_FIRST;

        boolean byListener() {
            return this == WEFT_LISTENS || this == NATIVE_LISTENS;
        }
    }

    /** Both releases, all four ways and both error modes. */
    static Stream<Setup> all() {
        return Arrays.stream(Release.values())
                .flatMap(release -> Arrays.stream(Way.values())
                        .flatMap(way -> Stream.of(false, true).map(mode -> of(release, way, mode))));
    }

    private static Setup of(Release release, Way way, boolean peerMode) {
        return new Setup(release, way, peerMode, Map.of("UCX_TLS", "tcp"), Map.of());
    }

    Setup withNative(String key, String value) {
        return new Setup(release, way, peerMode, changed(nativeSettings, key, value), settings);
    }

    Setup withWeft(String key, String value) {
        return new Setup(release, way, peerMode, nativeSettings, changed(settings, key, value));
    }

    Setup withBoth(String key, String value) {
        return withNative(key, value).withWeft(key, value);
    }

    EndpointOptions options() {
        return EndpointOptions.DEFAULT.withPeerErrorMode(peerMode);
    }

    private static Map<String, String> changed(Map<String, String> settings, String key, String value) {
        Map<String, String> copy = new TreeMap<>(settings);
        copy.compute(key, (_, _) -> value);
        return copy;
    }
}
