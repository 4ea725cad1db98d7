package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchFileTest {
    @TempDir
    Path folder;

    @Test
    void filesMultiplyAndLaterOptionsWin() throws IOException {
        Parameters base = new Parameters();
        base.iterations = 7;
        base.flags.add(Flag.WILDCARD);
        List<Case> cases = BatchFile.expand(
                base, List.of(read("small -s 8\nlarge -s 4:3 -n 9"), read("lat -t tag_lat -C\nbw -t tag_bw -n5 -U")));

        assertThat(cases).extracting(Case::name).containsExactly("small/lat", "small/bw", "large/lat", "large/bw");
        assertThat(cases).extracting(test -> test.parameters().iterations).containsExactly(7L, 5L, 9L, 5L);
        assertThat(cases.get(2).parameters().sizes).containsExactly(4L, 4L, 4L);
        assertThat(cases.get(2).parameters().flags).containsExactly(Flag.WILDCARD);
        assertThat(cases.get(3).parameters().flags).containsExactly(Flag.WILDCARD, Flag.PROBE);
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "UTF-16LE,false", "windows-1252,false"})
    void readsWhatWindowsSaves(Charset charset, boolean marked) throws IOException {
        String text = (marked ? "\uFEFF" : "") + "# sizes\r\n\r\n café\t-t TAG_BW\u00A0-s 64  # why\r\nlast -s 1";
        Path file = Files.write(folder.resolve("saved"), text.getBytes(charset));

        List<Case> cases = BatchFile.expand(new Parameters(), List.of(BatchFile.read(file)));

        assertThat(cases).extracting(Case::name).containsExactly("café", "last");
        assertThat(cases.getFirst().parameters().test).isEqualTo("tag_bw");
        assertThat(cases).extracting(test -> test.parameters().length()).containsExactly(64L, 1L);
    }

    @ParameterizedTest
    @CsvSource({"-t tag_lat,name first", "two words -t tag_lat,words", "a -s 1k,1k", "a -s,-s", "a -l,command line"})
    void aBadLineIsNamed(String line, String reason) {
        assertThatThrownBy(() -> read("good -s 8\n\n" + line)).hasMessageContainingAll("line 3", reason);
    }

    @Test
    void aFileWithoutTestsIsRefused() {
        assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("holds no test");
    }

    private BatchFile read(String text) throws IOException {
        return BatchFile.read(Files.writeString(Files.createTempFile(folder, "batch", ""), text));
    }
}
