package dev.weft.uct.binding;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The calls for keys, puts, gets and atomics, on libuct's {@code self}, which has them without a device. */
class TransferSuite implements Interface.Receiver, Endpoint.Events {
    private static final int LENGTH = 4000;

    private final MemorySegment target = blank(LENGTH);
    private final List<Status> failures = new ArrayList<>();
    private final BufferPool buffers = new BufferPool();
    private Interface driver;
    private MemoryHandle handle;
    private Transfer transfer;

    @BeforeEach
    void connect() {
        Resource self = Resource.discover(Library.load(), (_, _) -> {}).stream()
                .filter(resource -> resource.transport().equals("self"))
                .findFirst()
                .orElseThrow();
        assertThat(self.domain().isDevice()).isFalse();
        driver = new Interface(self, 0, 0, this, buffers);
        handle = new MemoryHandle(self.domain(), target.address(), LENGTH);
        try (Scratch key = Arguments.address(handle.key())) {
            assertThat(driver.keys().unpack(key.address())).isTrue();
        }
        transfer = driver.connect(driver.deviceAddress(), driver.interfaceAddress(), this)
                .newTransfer();
        transfer.setRemote(driver.keys().value(), target.address());
    }

    @AfterEach
    void close() {
        driver.close();
        handle.close();
        assertThat(buffers.inUse()).isZero();
    }

    @Test
    void aGetReadsWhatAPutWrote() {
        MemorySegment source = pattern(LENGTH, 1);
        transfer.put(source.address(), LENGTH, null);
        finish();
        assertBytes(target, source);

        transfer.get(LENGTH);
        assertBytes(MemorySegment.ofArray(Memory.getBytes(finish(), LENGTH)), source);
    }

    @Test
    void atomicsFetchTheEarlierWord() {
        assertThat(driver.capabilities().access().atomics()).isTrue();
        Memory.putLong(target.address(), 40);
        transfer.add(2);
        assertThat(Memory.getLong(finish())).isEqualTo(40);
        transfer.compareAndSwap(41, 6);
        assertThat(Memory.getLong(finish())).isEqualTo(42);
        transfer.compareAndSwap(42, 7);
        assertThat(Memory.getLong(finish())).isEqualTo(42);
        assertThat(Memory.getLong(target.address())).isEqualTo(7);
    }

    @Test
    void aClosedMemoryHandleNeverReachesTheDriver() {
        transfer.put(target.address(), LENGTH, handle);
        handle.close();
        assertThat(transfer.start()).isFalse();
        assertThat(failures).containsExactly(Status.INVALID_BUFFER);
    }

    private long finish() {
        assertThat(transfer.start()).as("%s", failures).isTrue();
        assertThat(driver.runUntil(transfer::isDone)).isTrue();
        return transfer.result();
    }

    @Override
    public void onMessage(int id, long data, int length) {}

    @Override
    public void onEvent() {}

    @Override
    public boolean onPending() {
        return true;
    }

    @Override
    public void onFlushed() {}

    @Override
    public void onTransferred() {}

    @Override
    public void onFailed(Status reason) {
        failures.add(reason);
    }
}
