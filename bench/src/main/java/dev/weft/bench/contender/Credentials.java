package dev.weft.bench.contender;

import dev.weft.bench.peer.SecuredLibrary;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** What the two ends of a secured contender share: a new secret, and a self-signed certificate for loopback. */
final class Credentials {
    /** Overrides a secret in the user's environment. */
    static final Map<String, String> NONE = Map.of("WEFT_SECRET", "none", "WEFT_SECRET_FILE", "none");

    private static final int SECRET_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    private Credentials() {}

    static Map<String, String> newEnvironment(Path scratch) throws IOException {
        Path keyStore = scratch.resolve("loopback.p12");
        if (!Files.exists(keyStore)) {
            makeKeyStore(keyStore);
        }
        byte[] secret = new byte[SECRET_BYTES];
        RANDOM.nextBytes(secret);
        return Map.ofEntries(
                Map.entry("WEFT_SECRET", HexFormat.of().formatHex(secret)),
                Map.entry("WEFT_SECRET_FILE", "none"),
                Map.entry(SecuredLibrary.KEY_STORE_VARIABLE, keyStore.toString()));
    }

    private static void makeKeyStore(Path file) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(JavaContender.JAVA).resolveSibling("keytool").toString());
        command.addAll(List.of("-J-Xmx64m", "-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1"));
        command.addAll(List.of("-dname", "CN=localhost", "-ext", "san=dns:localhost,ip:127.0.0.1,ip:::1"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", SecuredLibrary.KEY_STORE_PASSWORD));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (keytool.onExit().join().exitValue() != 0) {
            throw new IOException("keytool made no certificate: " + output);
        }
    }
}
