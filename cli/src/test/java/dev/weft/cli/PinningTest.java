package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PinningTest {
    @Test
    void pinsOnlyThisThreadAndOnlyMeanwhile() {
        String before = allowed("thread-self");
        String last = before.replaceAll(".*\\D", "");
        List<String> seen = new ArrayList<>();

        Pinning.run(
                List.of(Integer.valueOf(last)), () -> seen.addAll(List.of(allowed("thread-self"), allowed("self"))));

        assertThat(seen).containsExactly(last, before);
        assertThat(allowed("thread-self")).isEqualTo(before);
    }

    @Test
    void ranksShareTheListEvenly() {
        assertThat(Pinning.share(List.of(4, 5, 6, 7), 1, 2)).containsExactly(6, 7);
        assertThat(Pinning.share(List.of(4, 5), 1, 4)).containsExactly(4);
        assertThat(Pinning.share(List.of(4, 5), 3, 4)).containsExactly(5);
        assertThat(Pinning.share(List.of(), 1, 2)).isEmpty();
    }

    private static String allowed(String whose) {
        try {
            return Files.readString(Path.of("/proc", whose, "status"))
                    .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
