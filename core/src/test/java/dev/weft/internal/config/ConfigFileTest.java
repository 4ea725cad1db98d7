package dev.weft.internal.config;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);
    private static final Map<String, String> EXPECTED = Map.of("UCX_TLS", "tcp,self", "UCX_RNDV_THRESH", "8k");

    @TempDir
    Path directory;

    private Config read(byte[] bytes) throws IOException {
        return Config.defaults().withFile(Files.write(directory.resolve("ucx.conf"), bytes));
    }

    private Config read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UCX_TLS=tcp,self\nUCX_RNDV_THRESH=8k",
                "UCX_TLS=tcp,self\r\nUCX_RNDV_THRESH=8k\r\n",
                "UCX_TLS=tcp,self\rUCX_RNDV_THRESH=8k\r",
                "\n\n  ucx_tls\t=  tcp,self  \n\n\tUcx_Rndv_Thresh = 8k\n\n",
                "UCX_TLS=\"tcp,self\"\nUCX_RNDV_THRESH = '8k' # small",
                "UCX_TLS=“tcp,self”\nUCX_RNDV_THRESH\u00a0=\u00a08k",
                "# ours\n; too\nUCX_TLS=tcp,self # why\nUCX_RNDV_THRESH=8k ; because\n#UCX_TLS=sm",
                "export UCX_TLS=tcp,self\nexport UCX_RNDV_THRESH=8k",
                "UCX_TLS=tcp,self\nUCX_TCP_MAX_SHORT (deprecated)\nUCX_RNDV_THRESH=8k",
                "TLS: tcp,self\nucx.rndv.thresh=8k",
                "[Site] # all hosts\nUCX_TLS=tcp,self\nUCX_RNDV_THRESH=8k\nUCX_TLS = tcp,self",
                "[One kind]\nCPU model=Grace\nUCX_TLS=sm\n[All]\nUCX_TLS=tcp,self\nUCX_RNDV_THRESH=8k"
            })
    void everySpellingReadsTheSame(String text) throws IOException {
        assertThat(read(text).given()).isEqualTo(EXPECTED);
    }

    @Test
    void aByteOrderMarkSelectsTheEncoding() throws IOException {
        for (var charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            String text = BYTE_ORDER_MARK + "UCX_TLS=tcp,self\r\nUCX_RNDV_THRESH=8k\r\n";
            assertThat(read(text.getBytes(charset)).given()).isEqualTo(EXPECTED);
        }
    }

    @Test
    void anEmptyValueMayHaveAComment() throws IOException {
        assertThat(read("UCX_SHM_DEVICES= # none\nUCX_ERROR_SIGNALS=").given())
                .isEqualTo(Map.of("UCX_SHM_DEVICES", "", "UCX_ERROR_SIGNALS", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            UCX_RNDV_THRESH 8k     | is not KEY=value
            =8k                    | is not KEY=value
            [section               | is not KEY=value
            UCX_RNDV_THRESH="8k    | never closed
            UCX_NET_DEVICES="a",b  | Text follows the closing quote
            ucx_tls=sm             | but 'tcp' at
            UCX_RNDV_THRESH=8kk    | Did you mean 8k?
            UCX_RNDV_TRESH=8k      | Did you mean UCX_RNDV_THRESH?
            """)
    void aBadLineIsReportedWithItsNumberAndCause(String line, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read("UCX_TLS=tcp\r\n\r\n" + line))
                .withMessageContaining("ucx.conf line 3")
                .withMessageContaining(cause);
    }

    @Test
    void aHugeFileIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(new byte[2 << 20]))
                .withMessageContaining("over 1 MiB");
    }
}
