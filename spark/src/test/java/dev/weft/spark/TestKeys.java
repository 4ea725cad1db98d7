package dev.weft.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Makes keys with keytool, and the settings of {@code spark.ssl.rpc} that use them. No certificate names this host. */
public final class TestKeys {
    /** Signs {@link #MEMBER}. */
    public static final String AUTHORITY = "authority";

    /** Marked for servers only, which is all that Spark needs. */
    public static final String MEMBER = "member";

    private static final String PASSWORD = "store-password";
    private static final String KEY_PASSWORD = "key-password";

    private final Path folder;

    public TestKeys(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        add(AUTHORITY, "-ext", "bc:c");
        add(MEMBER, "-signer", AUTHORITY, "-ext", "eku=serverAuth");
    }

    /** Adds a key, whose certificate signs itself unless the options say otherwise. */
    void add(String name, String... options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of("-J-Xmx64m", "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC"));
        command.addAll(List.of("-keystore", folder + "/all", "-storepass", PASSWORD));
        command.addAll(List.of("-alias", name, "-dname", "CN=" + name));
        command.addAll(List.of(options));
        Path log = folder.resolve("keytool.log");
        Process keytool = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(keytool.waitFor()).as(Files.readString(log)).isZero();
    }

    /** Returns settings with a key store, and a trust store of one certificate. */
    public Map<String, String> stores(String own, String trusted) throws IOException, GeneralSecurityException {
        KeyStore all = all();
        KeyStore keys = emptyStore();
        keys.setKeyEntry(
                own, all.getKey(own, PASSWORD.toCharArray()), KEY_PASSWORD.toCharArray(), all.getCertificateChain(own));
        KeyStore trust = emptyStore();
        trust.setCertificateEntry(trusted, all.getCertificate(trusted));
        return Map.of(
                "spark.ssl.rpc.enabled",
                "true",
                "spark.ssl.rpc.keyStore",
                save(keys),
                "spark.ssl.rpc.keyStorePassword",
                PASSWORD,
                "spark.ssl.rpc.keyPassword",
                KEY_PASSWORD,
                "spark.ssl.rpc.trustStore",
                save(trust),
                "spark.ssl.rpc.trustStorePassword",
                PASSWORD);
    }

    Map<String, String> pem(String own) throws IOException, GeneralSecurityException {
        KeyStore all = all();
        StringBuilder chain = new StringBuilder();
        for (Certificate certificate : all.getCertificateChain(own)) {
            chain.append(encode("CERTIFICATE", certificate.getEncoded()));
        }
        String key =
                encode("PRIVATE KEY", all.getKey(own, PASSWORD.toCharArray()).getEncoded());
        return Map.of(
                "spark.ssl.rpc.enabled",
                "true",
                "spark.ssl.rpc.openSslEnabled",
                "true",
                "spark.ssl.rpc.certChain",
                Files.writeString(newFile(), chain).toString(),
                "spark.ssl.rpc.privateKey",
                Files.writeString(newFile(), key).toString());
    }

    private static String encode(String kind, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes));
    }

    private KeyStore all() throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(folder.resolve("all").toFile(), PASSWORD.toCharArray());
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private String save(KeyStore store) throws IOException, GeneralSecurityException {
        Path file = newFile();
        try (OutputStream output = Files.newOutputStream(file)) {
            store.store(output, PASSWORD.toCharArray());
        }
        return file.toString();
    }

    private Path newFile() throws IOException {
        return Files.createTempFile(folder, "keys", "");
    }
}
