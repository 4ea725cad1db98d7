package org.openucx.jucx.ucp;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Status;
import java.io.Closeable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.openucx.jucx.UcxNativeStruct;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** Settings and mapped memory, shared by workers. */
@SuppressWarnings("this-escape") // setNativeId only stores a field
public class UcpContext extends UcxNativeStruct implements Closeable {
    final Context context;
    final Set<UcpWorker> workers = ConcurrentHashMap.newKeySet();
    final Set<UcpMemory> mappings = ConcurrentHashMap.newKeySet();
    final BackgroundProgress backgroundProgress = new BackgroundProgress(workers);

    /** Opens a context with the environment's {@code UCX_*} settings, and then the given ones. */
    public UcpContext(UcpParams params) {
        context = Errors.translating(() -> Context.open(configure(params.settings)));
        setNativeId(Ids.next());
    }

    private static Config configure(Map<String, String> settings) {
        Config config = Config.fromEnvironment();
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            try {
                config = config.with(setting.getKey(), setting.getValue());
            } catch (IllegalArgumentException wrong) {
                String detail = String.valueOf(wrong.getMessage());
                if (setting.getKey().toUpperCase(Locale.ROOT).matches("(UCX_)?(TLS|(NET|SHM|SELF)_DEVICES)")) {
                    throw Errors.of(Status.NO_DEVICE.withDetail(detail));
                }
                // After a mere warning, a program that has misspelt the secret's key would run unsecured.
                if (isKnown(config, setting.getKey()) || detail.contains("WEFT_SECRET")) {
                    throw wrong;
                }
                Errors.log().log(System.Logger.Level.WARNING, detail);
            }
        }
        return config;
    }

    private static boolean isKnown(Config config, String key) {
        try {
            var _ = config.get(key);
            return true;
        } catch (IllegalArgumentException unknown) {
            return false;
        }
    }

    /** Returns a mask with one bit, that of host memory. */
    public long getMemoryTypesMask() {
        return 1L << MEMORY_TYPE.UCS_MEMORY_TYPE_HOST;
    }

    /** Makes a worker. */
    public UcpWorker newWorker(UcpWorkerParams params) {
        return new UcpWorker(this, params);
    }

    /**
     * Registers a direct buffer's remaining bytes for remote access, and keeps the buffer alive. Peers cannot write to
     * a read-only buffer.
     */
    public UcpMemory registerMemory(ByteBuffer buf) {
        MemorySegment memory = Buffers.of(buf);
        Access writable = memory.isMapped() ? Access.READ_WRITE : Access.ALL;
        return new UcpMemory(this, memory, buf.isReadOnly() ? Access.READ : writable, null);
    }

    /** Registers a range of memory for remote access, allocating it first if the parameters ask for that. */
    public UcpMemory memoryMap(UcpMemMapParams params) {
        params.check();
        long length = params.getLength();
        if (!params.allocates) {
            long address = params.getAddress();
            return new UcpMemory(
                    this, Buffers.addressSpaceFor(address, length).asSlice(address, length), params.access(), null);
        }
        return UcpMemory.allocate(this, length, params.access());
    }

    /** Unsupported. */
    public UcpMemory importMemory(ByteBuffer buf) {
        throw UcpMemory.noExportedKeys();
    }

    /** Closes the context, with the workers and mapped memory that are left. */
    @Override
    public void close() {
        backgroundProgress.stop();
        workers.forEach(UcpWorker::close);
        mappings.forEach(UcpMemory::deregister);
        context.close();
        setNativeId(null);
    }
}
