package dev.weft.netty.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GrpcGreeterTest {
    @Test
    void twoProcessesTalkOverSharedMemory() throws Exception {
        Process server = start("server", "127.0.0.1", "0");
        try {
            String announcement = server.inputReader().readLine();
            assertThat(announcement).startsWith("listening on port ");
            Process client = start("client", "127.0.0.1", announcement.replaceAll("\\D", ""), "Ada");
            try {
                assertThat(client.waitFor()).isZero();
                assertThat(client.inputReader().lines()).containsExactly("Hello, Ada", "A", "d", "a");
            } finally {
                client.destroyForcibly();
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    private static Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-DUCX_TLS=mailbox",
                "-cp",
                System.getProperty("java.class.path"),
                GrpcGreeter.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }
}
