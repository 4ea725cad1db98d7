package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import dev.weft.testing.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
    @TempDir
    Path libraries;

    @Test
    void nothingIsLoadedUnlessADriverIsNamed() throws IOException {
        try (Context context = Context.open(Config.defaults().with("UCX_NET_DEVICES", "lo"));
                Worker worker = context.newWorker()) {
            assertThat(worker.address().toBytes()).isNotEmpty();
            assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("libuct", "libucs");
        }
    }

    @Test
    void saysThatTheLibraryCannotBeLoaded() throws IOException {
        // It hides any that this host has.
        Files.createFile(libraries.resolve("libuct.so.0"));
        assertThat(reportOn("uct/posix"))
                .contains("uct/posix cannot be used: libuct.so.0 cannot be loaded", "LD_LIBRARY_PATH");
    }

    @Test
    @Tag("extended")
    void saysThatTheReleaseIsNotSupported() {
        Commands.run(List.of("cc", "-shared", "-xc", "/dev/null", "-o", libraries + "/libuct.so.0"));
        assertThat(reportOn("uct/posix")).contains("this release of libuct.so.0 is not supported");
    }

    @Test
    @Tag("extended")
    void saysThatThereIsNoDeviceAndDoesNotWarnOfAnAlias() {
        assertThat(reportOn("ugni"))
                .contains("libuct finds no device for ugni_smsg on this host, only for", "posix")
                .doesNotContain("cannot be used");
    }

    @Test
    @Tag("extended")
    void saysWhatADriverLacks() {
        assertThat(reportOn("uct/cma")).contains("this driver carries no active messages");
    }

    private String reportOn(String transport) {
        try (ChildJvm child = ChildJvm.of(Reporter.class)
                .setting("UCX_TLS", transport + ",self")
                .setting("LD_LIBRARY_PATH", libraries.toString())
                .start()) {
            assertThat(child.awaitExit()).as(child.output()).isZero();
            return child.output();
        }
    }

    /** Prints why an endpoint does without each transport. */
    static final class Reporter {
        private Reporter() {}

        public static void main(String[] arguments) {
            try (Context context = Context.open();
                    Worker worker = context.newWorker()) {
                System.out.println(worker.connect(worker.address()).rejectedLanes());
            }
        }
    }
}
