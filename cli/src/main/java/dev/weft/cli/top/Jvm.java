package dev.weft.cli.top;

import com.google.gson.Gson;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;

/** Another JVM, read through the JDK's local management agent. It is asked on a thread of its own, since it may be frozen. */
final class Jvm {
    private static final String MONITOR_THREAD = "weft-monitor";
    static final boolean CAN_SEE_THREADS = System.getProperty("os.name", "").equals("Linux");

    private static final long PAUSE_MILLIS = 50;
    private static final int PAUSES_FOR_REGISTRATION = 40;

    private final long pid;
    private final String command;
    private volatile @Nullable JMXConnector connector;
    private @Nullable CompletableFuture<JvmView> reading;

    Jvm(long pid, String command) {
        this.pid = pid;
        this.command = command;
    }

    /** Returns the main class or jar of each JVM that has a worker, by process id. No other JVM is attached to. */
    static Map<Long, String> find() {
        Map<Long, String> found = new TreeMap<>();
        for (VirtualMachineDescriptor jvm : VirtualMachine.list()) {
            if (CAN_SEE_THREADS && hasWorker(Long.parseLong(jvm.id()))) {
                found.put(Long.parseLong(jvm.id()), jvm.displayName().split(" ", 2)[0]);
            }
        }
        return found;
    }

    /** Where threads cannot be seen, any living process may have one. */
    static boolean hasWorker(long pid) {
        if (!CAN_SEE_THREADS) {
            return ProcessHandle.of(pid).isPresent();
        }
        try (Stream<Path> threads = Files.list(Path.of("/proc", Long.toString(pid), "task"))) {
            return threads.anyMatch(
                    thread -> read(thread.resolve("comm")).strip().equals(MONITOR_THREAD));
        } catch (IOException | UncheckedIOException gone) {
            return false;
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }

    /** Starts a reading, unless one is still under way. */
    void ask() {
        if (reading == null || reading.isDone()) {
            reading = CompletableFuture.supplyAsync(this::take, Thread::startVirtualThread);
        }
    }

    JvmView await(long deadlineNanos) throws InterruptedException {
        try {
            return Objects.requireNonNull(reading).get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException frozen) {
            return failed("it does not answer");
        } catch (ExecutionException failure) {
            return failed("it cannot be read: " + failure.getCause());
        }
    }

    private JvmView take() {
        if (CAN_SEE_THREADS
                && read(Path.of("/proc", Long.toString(pid), "status")).matches("(?s).*\nState:\\s+[Tt].*")) {
            return failed("the process is stopped");
        }
        try {
            MBeanServerConnection server = connect();
            ObjectName pattern = new ObjectName("dev.weft:type=Snapshot,*");
            for (int pauses = 0;
                    pauses < PAUSES_FOR_REGISTRATION
                            && server.queryNames(pattern, null).isEmpty();
                    pauses++) {
                Thread.sleep(PAUSE_MILLIS);
            }
            Gson gson = new Gson();
            List<JvmView.Worker> workers = new ArrayList<>();
            for (ObjectName name : server.queryNames(pattern, null)) {
                workers.addAll(List.of(
                        gson.fromJson(gson.toJsonTree(server.getAttribute(name, "Workers")), JvmView.Worker[].class)));
            }
            return new JvmView(pid, command, "", workers);
        } catch (IOException | AttachNotSupportedException | JMException | InterruptedException failure) {
            disconnect();
            return failed("it cannot be read: "
                    + Objects.requireNonNullElse(failure.getCause(), failure).getMessage());
        }
    }

    @SuppressWarnings("BanJNDI") // The address comes from a process of this user, and names no directory.
    private MBeanServerConnection connect() throws IOException, AttachNotSupportedException {
        JMXConnector open = connector;
        if (open == null) {
            VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
            try {
                open = JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
                connector = open;
            } finally {
                jvm.detach();
            }
        }
        return open.getMBeanServerConnection();
    }

    /** It does not wait, since the JVM may be frozen. */
    void disconnect() {
        JMXConnector open = connector;
        connector = null;
        if (open != null) {
            Thread.startVirtualThread(() -> {
                try {
                    open.close();
                } catch (IOException gone) {
                    // The JVM has ended, which has closed it too.
                }
            });
        }
    }

    private JvmView failed(String problem) {
        return new JvmView(pid, command, problem, List.of());
    }
}
