package dev.weft.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.interop.peer.Programs;
import dev.weft.interop.peer.Release;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Gives each release a JVM of its own, because a process can load only one libuct. */
@Tag("extended")
class SharedMemoryTest {
    @ParameterizedTest
    @EnumSource
    void weftTalksToNativeUcxOverItsSharedMemory(Release release) {
        release.peerProgram();
        String output = Programs.run(List.of(
                "env",
                "LD_LIBRARY_PATH=" + release.prefix().resolve("lib"),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dweft.interop.compiled=true",
                "-Dweft.interop.release=" + release,
                "-cp",
                System.getProperty("java.class.path"),
                GuestMain.class.getName(),
                SharedMemorySuite.class.getName()));
        assertThat(output).contains("12 tests passed, 0 failed");
    }
}
