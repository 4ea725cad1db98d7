package dev.weft.cli.top;

import com.google.gson.Gson;
import dev.weft.cli.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.Display;
import org.jline.utils.InfoCmp.Capability;
import org.jline.utils.NonBlockingReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code top} command. */
@Command(
        name = "top",
        description = "Shows the workers and endpoints of this user's JVMs, with whatever is stalled first. q quits.")
public final class TopCommand implements Callable<Integer> {
    private static final int PLAIN_WIDTH = 120;
    private static final long REFRESH_MILLIS = 1000;
    private static final long FIRST_PATIENCE_SECONDS = 10;
    private static final int CONTROL_C = 3;

    private final PrintWriter out;
    private final Map<Long, Jvm> known = new TreeMap<>();

    @Option(names = "--once", description = "Print it once. That is the default where the output is no terminal.")
    boolean once;

    @Option(names = "--json", description = "Print it once, as JSON.")
    boolean json;

    @Parameters(paramLabel = "PID", description = "Only these processes.")
    List<Long> pids = new ArrayList<>();

    public TopCommand(PrintWriter out) {
        this.out = out;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (pids.isEmpty() && !Jvm.CAN_SEE_THREADS) {
            throw new Failure(
                    "only on Linux can it find the JVMs that use Weft, so name their process ids; jps lists them");
        }
        for (long pid : pids) {
            if (!Jvm.hasWorker(pid)) {
                throw new Failure("process " + pid + " does not exist, or has no Weft worker open");
            }
        }
        List<JvmView> first = read(FIRST_PATIENCE_SECONDS);
        if (json) {
            out.println(new Gson().toJson(first));
        } else if (!isTerminal()) {
            print(first, PLAIN_WIDTH);
        } else {
            try (Terminal terminal =
                    TerminalBuilder.builder().system(true).dumb(true).build()) {
                if (once
                        || terminal.getType().startsWith(Terminal.TYPE_DUMB)
                        || terminal.getSize().getColumns() == 0) {
                    print(
                            first,
                            terminal.getSize().getColumns() > 0
                                    ? terminal.getSize().getColumns()
                                    : PLAIN_WIDTH);
                } else {
                    showLive(terminal, first);
                }
            }
        }
        return 0;
    }

    @SuppressWarnings("SystemConsoleNull") // It is null again without a terminal from JDK 25 on.
    private static boolean isTerminal() {
        return System.console() != null;
    }

    private void print(List<JvmView> jvms, int width) {
        Screen.draw(jvms, width).forEach(line -> out.println(line.toString().stripTrailing()));
    }

    private List<JvmView> read(long patienceSeconds) throws InterruptedException {
        Map<Long, String> found = Jvm.find();
        if (!pids.isEmpty()) {
            // A JVM without performance counters is not listed, but can be attached to.
            pids.stream().filter(Jvm::hasWorker).forEach(pid -> found.putIfAbsent(pid, ""));
            found.keySet().retainAll(pids);
        }
        known.forEach((pid, jvm) -> {
            if (!found.containsKey(pid)) {
                jvm.disconnect();
            }
        });
        known.keySet().retainAll(found.keySet());
        found.forEach((pid, command) ->
                known.computeIfAbsent(pid, _ -> new Jvm(pid, command)).ask());
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(patienceSeconds);
        List<JvmView> views = new ArrayList<>();
        for (Jvm jvm : known.values()) {
            views.add(jvm.await(deadline));
        }
        return views;
    }

    private void showLive(Terminal terminal, List<JvmView> first) throws IOException, InterruptedException {
        Attributes before = terminal.enterRawMode();
        // Control-C must arrive as a key, so that the terminal is restored.
        Attributes raw = terminal.getAttributes();
        raw.setLocalFlag(Attributes.LocalFlag.ISIG, false);
        terminal.setAttributes(raw);
        terminal.puts(Capability.enter_ca_mode);
        terminal.puts(Capability.cursor_invisible);
        try {
            Display display = new Display(terminal, true);
            Size drawn = null;
            for (List<JvmView> jvms = first; ; jvms = read(1)) {
                Size size = terminal.getSize();
                if (drawn == null || size.getRows() != drawn.getRows() || size.getColumns() != drawn.getColumns()) {
                    display.clear();
                    display.resize(size);
                    drawn = size;
                }
                List<AttributedString> lines = Screen.draw(jvms, size.getColumns() - 1);
                display.update(new ArrayList<>(lines.subList(0, Math.min(lines.size(), size.getRows()))), 0);
                int key = terminal.reader().read(REFRESH_MILLIS);
                if (key == 'q' || key == CONTROL_C || key == NonBlockingReader.EOF) {
                    return;
                }
            }
        } finally {
            terminal.puts(Capability.cursor_normal);
            terminal.puts(Capability.exit_ca_mode);
            terminal.setAttributes(before);
            terminal.flush();
        }
    }
}
