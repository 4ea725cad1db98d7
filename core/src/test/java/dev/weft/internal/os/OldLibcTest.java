package dev.weft.internal.os;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import dev.weft.testing.Commands;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs Weft in a JVM that sees only the functions of glibc 2.17, on this kernel and as if on one of that age. */
@Tag("extended")
class OldLibcTest {
    private static String library;

    @BeforeAll
    static void compile(@TempDir Path directory) throws IOException {
        Path source = directory.resolve("old-libc.c");
        try (InputStream text = OldLibcTest.class.getResourceAsStream("old-libc.c")) {
            Files.copy(text, source);
        }
        library = directory.resolve("old-libc.so").toString();
        Commands.run(List.of("cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", library, source.toString(), "-ldl"));
    }

    @ParameterizedTest
    @CsvSource({"all, false, [mailbox] direct", "tcp, false, [tcp] served", "all, true, [tcp] served"})
    void messagesAndAllocatedRegionsWork(String transports, boolean oldKernel, String expected) {
        ChildJvm.Launch launch = ChildJvm.of(Child.class).setting("LD_PRELOAD", library);
        try (ChildJvm child = (oldKernel ? launch.setting("OLD_KERNEL", "y") : launch)
                .setting("UCX_TLS", transports)
                .start()) {
            assertThat(child.expect("visible")).isEqualTo("[ppoll]");
            assertThat(child.expect("used")).isEqualTo(expected);
            assertThat(child.awaitExit()).as(child.output()).isZero();
        }
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            System.out.println("visible "
                    + Stream.of("ppoll", "statx", "memfd_create", "getrandom")
                            .filter(name -> Linker.nativeLinker()
                                    .defaultLookup()
                                    .find(name)
                                    .isPresent())
                            .toList());
            try (Context near = Context.open(Config.fromEnvironment());
                    Context far = Context.open(Config.fromEnvironment())) {
                Worker sender = near.newWorker();
                Worker receiver = far.newWorker();
                Endpoint endpoint = sender.connect(receiver.address());
                MemorySegment message = pattern(1 << 20, 1);
                MemorySegment received = blank(message.byteSize());
                endpoint.send(message, 1);
                finish(receiver.receive(received, 1), sender, receiver);
                assertBytes(received, message);

                Region region = far.allocate(message.byteSize(), Access.ALL);
                RemoteRegion remote = endpoint.remoteRegion(region.key());
                remote.put(message, 0);
                finish(endpoint.flush(), sender, receiver);
                assertBytes(region.memory(), message);
                System.out.println("used " + endpoint.lanes() + (remote.isDirect() ? " direct" : " served"));
            }
        }

        private static void finish(Request request, Worker... workers) {
            while (!request.isDone()) {
                for (Worker worker : workers) {
                    worker.awaitProgress(Duration.ofMillis(1));
                }
            }
            assertThat(request.status().isOk()).as("%s", request.status()).isTrue();
        }
    }
}
