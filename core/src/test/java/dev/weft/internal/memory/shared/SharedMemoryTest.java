package dev.weft.internal.memory.shared;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.PeerRegion;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.TransportDriver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedMemoryTest {
    private static final int PROCESS = (int) ProcessHandle.current().pid();
    private static final int LENGTH = 10_000;

    @Test
    void bothSidesSeeTheSameZeroedBytes() {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, true);
        PeerRegion attached = new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, true);
        assertThat(owned.locator()).hasSizeBetween(1, 40);
        assertThat(attached.memory().toArray(JAVA_BYTE)).hasSize(LENGTH).containsOnly(0);

        owned.memory().set(JAVA_LONG, 0, 1);
        attached.memory().set(JAVA_LONG, LENGTH - 8, 2);
        assertThat(attached.memory().get(JAVA_LONG, 0)).isOne();
        assertThat(owned.memory().get(JAVA_LONG, LENGTH - 8)).isEqualTo(2);
        owned.close();
    }

    @Test
    void onlyTheOwnerWritesReadOnlyMemory() {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, false);
        assertThat(new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, true))
                .isNull();
        PeerRegion attached = new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, false);
        owned.memory().set(JAVA_LONG, 8, 3);
        assertThat(attached.memory().isReadOnly()).isTrue();
        assertThat(attached.memory().get(JAVA_LONG, 8)).isEqualTo(3);
        owned.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingRevokesAndLeavesLateAccessHarmless(boolean writable) {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, writable);
        PeerRegion attached = new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, writable);
        assertThat(attached.isRevoked()).isFalse();

        owned.close();
        owned.close();
        owned.memory().fill((byte) 9);
        assertThat(attached.isRevoked()).isTrue();
        assertThat(attached.memory().get(JAVA_LONG, 0)).isZero();
        assertThat(new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, writable))
                .isNull();
    }

    @Test
    void aDetachedPeerNoLongerReachesTheOwner() {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, true);
        PeerRegion attached = new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, true);
        attached.close();
        attached.memory().fill((byte) 9);
        assertThat(attached.isRevoked()).isTrue();
        assertThat(owned.memory().toArray(JAVA_BYTE)).containsOnly(0);
        owned.close();
    }

    @Test
    void aStaleLocatorDoesNotReachTheNextRegion() {
        OwnedMemory old = OwnedMemory.allocate(LENGTH, true);
        old.close();
        OwnedMemory next = OwnedMemory.allocate(LENGTH, true);
        assertThat(new ProcessMemory(PROCESS).attach(old.locator(), LENGTH, true))
                .isNull();
        next.close();
    }

    @Test
    void attachesNothingButWhatTheLocatorSays() {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, true);
        for (int index = 0; index < owned.locator().length; index++) {
            byte[] damaged = owned.locator();
            damaged[index] ^= 0x40;
            assertThat(new ProcessMemory(PROCESS).attach(damaged, LENGTH, true)).isNull();
            assertThat(new ProcessMemory(PROCESS).attach(Arrays.copyOf(owned.locator(), index), LENGTH, true))
                    .isNull();
        }
        for (long length : new long[] {-1, LENGTH - 1, LENGTH + 1, Long.MAX_VALUE}) {
            assertThat(new ProcessMemory(PROCESS).attach(owned.locator(), length, true))
                    .isNull();
        }
        assertThat(new ProcessMemory(0).attach(owned.locator(), LENGTH, true)).isNull();
        owned.close();
    }

    @Test
    void sharesNoBytesAtAll() {
        OwnedMemory owned = OwnedMemory.allocate(0, true);
        assertThat(new ProcessMemory(PROCESS)
                        .attach(owned.locator(), 0, true)
                        .memory()
                        .byteSize())
                .isZero();
        owned.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1L << 60, Long.MAX_VALUE})
    void refusesMoreThanThereIs(long length) {
        assertThatThrownBy(() -> OwnedMemory.allocate(length, true))
                .isInstanceOfSatisfying(
                        WeftException.class,
                        failure -> assertThat(failure.status()).isEqualTo(Status.NO_MEMORY));
    }

    @Test
    void unmapsOnceNothingRefersToTheMemory() {
        OwnedMemory owned = OwnedMemory.allocate(LENGTH, true);
        String inode = " " + Locator.parse(owned.locator()).file().inode() + " ";
        assertThat(new ProcessMemory(PROCESS).attach(owned.locator(), LENGTH, true))
                .isNotNull();
        assertThat(isMapped(inode)).isTrue();
        owned.close();
        TransportDriver.await(() -> {
            System.gc();
            return !isMapped(inode);
        });
    }

    @Test
    void mapsPartOfAFileUntilClosed(@TempDir Path directory) throws IOException {
        byte[] bytes = LaneProbe.pattern(1, LENGTH);
        Path file = Files.write(directory.resolve("data"), bytes);
        OwnedMemory writable = OwnedMemory.map(file, 4099, 5000, true);
        OwnedMemory readOnly = OwnedMemory.map(file, 4099, 5000, false);
        writable.memory().set(JAVA_BYTE, 0, ++bytes[4099]);
        assertThat(readOnly.memory().isReadOnly()).isTrue();
        assertThat(readOnly.memory().toArray(JAVA_BYTE)).isEqualTo(Arrays.copyOfRange(bytes, 4099, 9099));
        assertThat(writable.locator()).isEmpty();

        readOnly.close();
        writable.close();
        writable.memory().fill((byte) 9);
        assertThat(file).hasBinaryContent(bytes);
    }

    @Test
    void mapsNothingBeyondAFilesEnd(@TempDir Path directory) throws IOException {
        Path file = Files.write(directory.resolve("data"), new byte[100]);
        assertThatIOException()
                .isThrownBy(() -> OwnedMemory.map(file, 1, 100, true))
                .withMessageContaining("has 100");
        assertThatIOException().isThrownBy(() -> OwnedMemory.map(directory.resolve("none"), 0, 0, false));
        OwnedMemory empty = OwnedMemory.map(file, 100, 0, true);
        empty.close();
        assertThat(empty.memory().byteSize()).isZero();
        assertThat(file).hasSize(100);
    }

    private static boolean isMapped(String inode) {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .anyMatch(line -> line.contains(inode) && line.contains("weft-region"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
