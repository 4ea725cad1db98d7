package dev.weft.spark;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedFilesTest {
    @TempDir
    Path folder;

    @Test
    void anEvictedFileStaysMappedUntilItsRelease() throws IOException {
        try (MappedFiles files = new MappedFiles(2)) {
            MappedFiles.Mapping first = files.acquire(0, write("first", 1));
            for (int index = 0; index < 5; index++) {
                files.acquire(0, write("other" + index, 2)).release();
            }
            assertThat(ShuffleFixture.mappingsUnder(folder)).isEqualTo(3);
            assertThat(content(first)).containsExactly(1);
            first.release();
            assertThat(ShuffleFixture.mappingsUnder(folder)).isEqualTo(2);
        }
        assertThat(ShuffleFixture.mappingsUnder(folder)).isZero();
    }

    @Test
    void aReplacedFileIsMappedAnew() throws IOException {
        try (MappedFiles files = new MappedFiles(2)) {
            Path file = write("data", 1);
            files.acquire(0, file).release();
            Files.move(write("next", 2), file, REPLACE_EXISTING);

            MappedFiles.Mapping mapping = files.acquire(0, file);

            assertThat(content(mapping)).containsExactly(2);
            mapping.release();
        }
    }

    @Test
    void filesAreToldApartWhereTheyHaveNoInodes() throws IOException {
        try (MappedFiles files = new MappedFiles(2, _ -> null)) {
            files.acquire(0, write("first", 1)).release();

            MappedFiles.Mapping second = files.acquire(0, write("second", 2));

            assertThat(content(second)).containsExactly(2);
            second.release();
        }
    }

    @Test
    void unmappingAShuffleKeepsTheOthers() throws IOException {
        try (MappedFiles files = new MappedFiles(2)) {
            files.acquire(1, write("gone", 1)).release();
            files.acquire(2, write("kept", 2)).release();

            files.unmapShuffle(1);

            assertThat(ShuffleFixture.mappingsUnder(folder.resolve("gone"))).isZero();
            assertThat(ShuffleFixture.mappingsUnder(folder.resolve("kept"))).isOne();
        }
    }

    private Path write(String name, int value) throws IOException {
        return Files.write(folder.resolve(name), new byte[] {(byte) value});
    }

    private static byte[] content(MappedFiles.Mapping mapping) {
        return mapping.bytes().toArray(ValueLayout.JAVA_BYTE);
    }
}
