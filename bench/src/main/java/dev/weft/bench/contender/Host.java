package dev.weft.bench.contender;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A network namespace, with a {@code /sys} that shows its interfaces. It has no name, and is held by a shell that reads
 * from this process. So it ends with this process, however that ends.
 */
final class Host implements AutoCloseable {
    private final ChildProcess shell;

    Host(String name, Testbed testbed) throws IOException {
        shell = new ChildProcess(name, List.of("unshare", "--net", "--mount", "sh"), Map.of(), testbed);
    }

    /** Must precede every other use. */
    void prepare() throws IOException, InterruptedException {
        run(
                "PATH=$PATH:/usr/sbin:/sbin; mount -t sysfs sysfs /sys && ip link set lo up",
                "root, or unprivileged user namespaces that may mount sysfs");
        run("command -v nsenter && command -v tc", "nsenter and tc, from the packages util-linux and iproute2");
    }

    /** Runs a line of shell inside. If it fails, the exception says what it needs. */
    void run(String script, String needs) throws IOException, InterruptedException {
        String message = "this needs " + needs;
        try {
            if (shell.ask("{ " + script + "; } </dev/null >/dev/null; echo $?").equals("0")) {
                return;
            }
        } catch (IOException ended) {
            throw new IOException(message + shell.errorOutput(), ended);
        }
        throw new IOException(message + shell.errorOutput());
    }

    long pid() {
        return shell.pid();
    }

    /** Returns the words that make a command run inside, in the process that was started for it. */
    List<String> entry() {
        return List.of("nsenter", "--target", String.valueOf(pid()), "--net", "--mount", "--wd");
    }

    @Override
    public void close() {
        shell.close();
    }
}
