package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.size;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.WorkerThread;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Weft embedded in an application's JVM, which it must not disturb. */
@Tag("extended")
class HostJvmTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @Test
    void scenario1_contextsLeaveSignalsToTheJvm() {
        ChildJvm child = fixture.start(ChildJvm.of(Signals.class, Integer.toString(size(20, 100)))
                .through("env", "--default-signal=HUP")
                .setting("UCX_ERROR_SIGNALS", ""));

        assertThat(child.expect("handlers after")).isEqualTo(child.expect("handlers before"));
        child.signal("HUP");

        assertThat(child.awaitExit()).isEqualTo(128 + 1);
        assertThat(child.output()).contains("shutdown hook ran").doesNotContain("UCX_ERROR_SIGNALS");
    }

    @ProcessFixture.OnEachTransport
    void scenario2_twoCopiesTalkWithoutLibrariesOrATemporaryDirectory(String transport) {
        ChildJvm child = fixture.start(launch(TwoCopies.class, transport).option("-Djava.io.tmpdir=/proc"));

        assertThat(child.expect("lanes")).isEqualTo("[" + transport + "]");
        assertThat(child.expect("libraries")).contains("libjvm").doesNotContain("libuc", "libnuma", "(deleted)");
        assertThat(child.awaitExit()).isZero();
    }

    @Test
    void scenario2_deniedNativeAccessWarnsOnceAndNamesTheFlag() {
        ChildJvm child = fixture.start(ChildJvm.of(Denied.class).option("--illegal-native-access=deny"));
        assertThat(child.awaitExit()).isZero();
        assertThat(child.output()).containsOnlyOnce("Weft uses only TCP").contains("--enable-native-access=dev.weft");
    }

    @Test
    void onAnotherSystemNothingLinksTheCLibraryOrReadsLinuxsFolders(@TempDir Path folder) throws IOException {
        Path trace = folder.resolve("trace");
        ChildJvm child = fixture.start(ChildJvm.of(Elsewhere.class)
                .option("-Dos.name=Mac OS X")
                .option("-Xlog:class+init=info:file=" + folder.resolve("classes"))
                .through("strace", "-f", "-qq", "-e", "trace=%file", "-o", trace.toString()));
        assertThat(child.expect("lanes")).isEqualTo("[self] [tcp]");
        assertThat(child.expect("mailbox")).contains("this is Mac OS X");
        assertThat(child.awaitExit()).isZero();
        assertThat(child.output()).doesNotContain("WARNING");
        assertThat(Files.readString(folder.resolve("classes")))
                .contains("dev/weft/internal/io/nio/NioChannel")
                .doesNotContain(
                        "dev/weft/internal/os/", "dev/weft/internal/io/linux/", "foreign/Libc'", "foreign/abi/");
        assertThat(Files.readAllLines(trace).stream().dropWhile(line -> !line.contains(Elsewhere.MARK)))
                .isNotEmpty()
                // The JDK lists interfaces from the first, and the JVM watches its limits in the second.
                .filteredOn(line -> !line.contains("/proc/net/if_inet6") && !line.contains("/sys/fs/cgroup"))
                .noneMatch(line -> line.contains("\"/proc") || line.contains("\"/sys"));
    }

    static final class Elsewhere {
        static final String MARK = "weft-starts-here";

        public static void main(String[] arguments) throws IOException {
            SocketChannel.open().close();
            var _ = Files.exists(Path.of(MARK));
            try (Context context = Context.open();
                    WorkerThread server = WorkerThread.start(context.newWorker())) {
                server.call(worker -> {
                    EchoProtocol.serve(worker);
                    return worker;
                });
                Worker worker = context.newWorker();
                Endpoint own = worker.connect(worker.address());
                Endpoint other = worker.connect(server.call(Worker::address));
                new EchoProtocol(worker).exchange(other, 1_000_000);
                own.flush().await(ChildJvm.PATIENCE);
                context.allocate(1 << 20, Access.READ).close();
                IO.println("lanes " + own.lanes() + " " + other.lanes());
                context.devices()
                        .forEach(device -> IO.println(
                                device.transport() + " " + device.problem().orElse("")));
            }
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    /** Uses contexts while compiled code raises SIGSEGV, as HotSpot does for null checks and safepoints. */
    static final class Signals {
        private static volatile Object nothing;
        private static volatile boolean done;

        public static void main(String[] arguments) throws Throwable {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> IO.println("shutdown hook ran")));
            // The JDK's own channels install a handler when they are first used.
            Files.readAllBytes(Path.of("/proc/self/status"));
            List<Long> before = handlers();
            for (int thread = 0; thread < 8; thread++) {
                Thread.ofPlatform().daemon().start(Signals::raiseFaults);
            }
            for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
                try (Context context =
                        Context.open(Config.fromEnvironment().with("UCX_TLS", round % 2 == 0 ? "mailbox" : "tcp"))) {
                    Worker worker = context.newWorker();
                    EchoProtocol.serve(worker);
                    new EchoProtocol(worker).exchange(worker.connect(worker.address()), 100_000);
                    System.gc();
                }
            }
            done = true;
            try (var _ = Context.open()) {
                IO.println("handlers after " + handlers());
                IO.println("handlers before " + before);
                IO.readln();
            }
        }

        private static void raiseFaults() {
            while (!done) {
                for (int count = 0; count < 200; count++) {
                    try {
                        nothing = nothing.toString();
                    } catch (NullPointerException expected) {
                        Thread.onSpinWait();
                    }
                }
                LockSupport.parkNanos(10_000_000);
            }
        }

        /** The handler comes first in glibc's {@code struct sigaction}, on x86-64 and aarch64 alike. */
        @SuppressWarnings("restricted")
        private static List<Long> handlers() throws Throwable {
            Linker linker = Linker.nativeLinker();
            MethodHandle sigaction = linker.downcallHandle(
                    linker.defaultLookup().findOrThrow("sigaction"),
                    FunctionDescriptor.of(
                            ValueLayout.JAVA_INT, ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.ADDRESS));
            List<Long> handlers = new ArrayList<>();
            for (int signal = 1; signal <= 64; signal++) {
                MemorySegment action = Arena.ofAuto().allocate(256, 8);
                int result = (int) sigaction.invokeExact(signal, MemorySegment.NULL, action);
                handlers.add(result == 0 ? action.get(ValueLayout.JAVA_LONG, 0) : -1);
            }
            return handlers;
        }
    }

    /** Has a second copy of Weft, in a class loader of its own, serve this one. */
    static final class TwoCopies {
        public static void main(String[] arguments) throws Exception {
            URL[] path = {locationOf(Context.class), locationOf(Server.class)};
            ClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
            Supplier<?> server = (Supplier<?>)
                    loader.loadClass(Server.class.getName()).getConstructor().newInstance();
            try (Context context = Context.open()) {
                Worker worker = context.newWorker();
                Endpoint endpoint = worker.connect(WorkerAddress.of((byte[]) server.get()));
                new EchoProtocol(worker).exchange(endpoint, EchoProtocol.MAX_LENGTH);
                IO.println("lanes " + endpoint.lanes());
                IO.println("libraries "
                        + Files.readAllLines(Path.of("/proc/self/maps")).stream()
                                .filter(line -> line.contains(".so"))
                                .map(line -> line.substring(line.lastIndexOf('/') + 1))
                                .distinct()
                                .toList());
            }
        }
    }

    /** Starts an echo server, and returns its address. */
    public static final class Server implements Supplier<byte[]> {
        @Override
        public byte[] get() {
            Worker worker = Context.open().newWorker();
            EchoProtocol.serve(worker);
            byte[] address = worker.address().toBytes();
            Thread.ofPlatform().daemon().start(() -> worker.await(() -> false, Duration.ofDays(1)));
            return address;
        }
    }

    /** Loads Weft as a named module, which the class path's permission does not cover. */
    static final class Denied {
        public static void main(String[] arguments) throws Exception {
            ModuleFinder finder =
                    ModuleFinder.of(Path.of(locationOf(Context.class).toURI()));
            ModuleLayer boot = ModuleLayer.boot();
            ModuleLayer layer = boot.defineModulesWithOneLoader(
                    boot.configuration().resolve(finder, ModuleFinder.of(), Set.of("dev.weft")),
                    ClassLoader.getPlatformClassLoader());
            for (int count = 0; count < 2; count++) {
                layer.findLoader("dev.weft")
                        .loadClass(Context.class.getName())
                        .getMethod("open")
                        .invoke(null);
            }
        }
    }
}
