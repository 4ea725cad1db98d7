package dev.weft.cli.run;

import dev.weft.Config;
import dev.weft.cli.Failure;
import dev.weft.cli.Jvms;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** The variables by which the ranks of one job find each other. */
final class RankEnvironment {
    private static final String LOOPBACK = "127.0.0.1";

    /** Below the ports that the system hands out, one of which a rank's own worker might get before rank 0 listens. */
    private static final int FIRST_PORT = 20_000;

    private static final int END_PORT = 32_000;
    private static final int PORT_TRIES = 100;

    private final Map<String, String> common = new HashMap<>();

    RankEnvironment(int ranks) throws IOException {
        if (!Config.fromEnvironment().given().containsKey("UCX_NET_DEVICES")) {
            common.put("UCX_NET_DEVICES", "lo");
        }
        common.put("WEFTRUN_SIZE", String.valueOf(ranks));
        common.put("WEFTRUN_ADDRESS", LOOPBACK + ":" + freePort());
        common.put("WEFTRUN_JOB", UUID.randomUUID().toString());
        // These stay off the ranks' command lines, and without them the job would run unsecured.
        Properties secret = Jvms.secretProperties();
        for (String key : secret.stringPropertyNames()) {
            String variable = key.toUpperCase(Locale.ROOT).replace('.', '_').replaceFirst("^UCX_", "WEFT_");
            if (variable.startsWith("WEFT_SECRET")) {
                common.put(variable, secret.getProperty(key));
            }
        }
    }

    Map<String, String> of(int rank) {
        Map<String, String> variables = new HashMap<>(common);
        variables.put("WEFTRUN_RANK", String.valueOf(rank));
        return variables;
    }

    private static int freePort() throws IOException {
        for (int tries = 0; tries < PORT_TRIES; tries++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, END_PORT);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.ofLiteral(LOOPBACK))) {
                return socket.getLocalPort();
            } catch (BindException _) {
                // It is taken.
            }
        }
        throw new Failure("found no free port on " + LOOPBACK + "; is the loopback device up?");
    }
}
