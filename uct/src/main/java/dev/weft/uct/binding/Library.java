package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** libuct, with the libucs that it links. It is loaded once, and stays. */
@SuppressWarnings("restricted")
public final class Library {
    private static final String FILE = "libuct.so.0";

    /** The library does not tell its version. This function is never called, but only a supported release has it. */
    private static final String MARKER = "uct_ep_invalidate";

    /**
     * The environment while libucs loads. By default its signal handlers would take the JVM's own SIGSEGV for a crash,
     * and its memory hooks would rewrite code that the JVM's threads are running.
     */
    private static final Map<String, String> LOAD_SETTINGS = Map.of(
            "UCX_HANDLE_ERRORS", "none", "UCX_ERROR_SIGNALS", "", "UCX_DEBUG_SIGNO", "0", "UCX_MEM_EVENTS", "no");

    private static @Nullable Library loaded;

    private final SymbolLookup symbols;

    /** The size of an element of a worker's callback queue, which is the one layout that differs between releases. */
    final int callbackSize;

    private Library(SymbolLookup symbols) {
        this.symbols = symbols;
        function(MARKER);
        callbackSize = measureCallback();
    }

    /**
     * Returns the library that the dynamic linker finds.
     *
     * @throws WeftException if there is none, or its release is not supported
     */
    public static synchronized Library load() {
        if (loaded == null) {
            loaded = new Library(openWithoutHooks());
        }
        return loaded;
    }

    MemorySegment function(String name) {
        return symbols.find(name).orElseThrow(() -> unsupported("it lacks " + name));
    }

    /** Calls a function by name, off the data path. */
    long call(String name, long... arguments) {
        long[] words = Arrays.copyOf(arguments, 6);
        return Downcalls.call(function(name), words[0], words[1], words[2], words[3], words[4], words[5]);
    }

    /** Calls a function that returns a status, and throws unless that is OK. */
    void require(String name, long... arguments) {
        int code = (byte) call(name, arguments);
        if (code != Layout.OK) {
            throw new WeftException(status(code, name));
        }
    }

    /** As {@link #require}, for a function that stores a pointer through one more argument, and returns that. */
    long create(String name, long... arguments) {
        try (Scratch result = Scratch.of(Long.BYTES)) {
            long[] all = Arrays.copyOf(arguments, arguments.length + 1);
            all[arguments.length] = result.address();
            require(name, all);
            return Memory.getLong(result.address());
        }
    }

    Status status(int code, String action) {
        return Status.ofCode(code < 0 ? code : Status.IO_ERROR.code())
                .withDetail("libuct: " + action + ": " + Libc.string(call("ucs_status_string", code)));
    }

    /** Adds two callbacks to a queue that is never run, and sees where the second one lands. */
    private int measureCallback() {
        long fast = 1;
        long marker = 0x5765_6674_0000L;
        try (Scratch queue = Arguments.struct()) {
            require("ucs_callbackq_init", queue.address());
            int first = (int) call("ucs_callbackq_add", queue.address(), marker, 0, fast);
            int second = (int) call("ucs_callbackq_add", queue.address(), marker + 1, 0, fast);
            int size = Long.BYTES;
            while (size < Layout.STRUCT_LIMIT && Memory.getLong(queue.address() + size) != marker + 1) {
                size += Long.BYTES;
            }
            boolean understood = size < Layout.STRUCT_LIMIT && Memory.getLong(queue.address()) == marker;
            call("ucs_callbackq_remove", queue.address(), second);
            call("ucs_callbackq_remove", queue.address(), first);
            call("ucs_callbackq_cleanup", queue.address());
            if (!understood) {
                throw unsupported("its callback queue.address() has an unknown layout");
            }
            return size;
        }
    }

    private static WeftException unsupported(String why) {
        return new WeftException(Status.UNSUPPORTED.withDetail(
                "this release of " + FILE + " is not supported, because " + why + "; use UCX 1.13 to 1.22"));
    }

    private static SymbolLookup openWithoutHooks() {
        Map<String, @Nullable String> before = new HashMap<>();
        LOAD_SETTINGS.forEach((name, value) -> before.put(name, exchangeVariable(name, value)));
        try {
            return SymbolLookup.libraryLookup(FILE, Arena.global());
        } catch (IllegalArgumentException missing) {
            throw new WeftException(Status.NO_DEVICE.withDetail(
                    FILE + " cannot be loaded; install native UCX, or add its lib directory to LD_LIBRARY_PATH"));
        } finally {
            before.forEach(Library::exchangeVariable);
        }
    }

    /** Changes the C library's environment, and returns what it held. */
    private static @Nullable String exchangeVariable(String name, @Nullable String value) {
        try (Scratch key = Arguments.string(name)) {
            long found = Downcalls.call(Libc.function("getenv"), key.address(), 0, 0);
            String earlier = found == 0 ? null : Libc.string(found);
            if (value == null) {
                Downcalls.call(Libc.function("unsetenv"), key.address(), 0, 0);
            } else {
                try (Scratch text = Arguments.string(value)) {
                    Downcalls.call(Libc.function("setenv"), key.address(), text.address(), 1);
                }
            }
            return earlier;
        }
    }
}
