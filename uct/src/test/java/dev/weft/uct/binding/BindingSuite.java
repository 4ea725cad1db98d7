package dev.weft.uct.binding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.testing.Commands;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Must be the first in its JVM to load libuct. */
class BindingSuite {
    private static final List<String> BEFORE_LOADING = handlersAndHooks();

    @Test
    void theLayoutIsThatOfThisReleasesHeaders(@TempDir Path directory) throws IllegalAccessException {
        String program = directory.resolve("layout").toString();
        String headers = "-isystem" + System.getProperty("weft.ucx.prefix") + "/include";
        Commands.run(List.of("cc", "-Wall", "-Werror", headers, "src/test/c/layout.c", "-o", program));
        Map<String, String> theirs = new TreeMap<>();
        for (String line : Commands.run(List.of(program)).lines().toList()) {
            String[] words = line.split(" ", 2);
            if (words[0].equals("sizeof")) {
                assertThat(Integer.parseInt(words[1])).isLessThan(Layout.STRUCT_LIMIT);
            } else {
                theirs.put(words[0], words[1]);
            }
        }

        Map<String, String> ours = new TreeMap<>();
        for (Field constant : Layout.class.getDeclaredFields()) {
            ours.put(constant.getName(), constant.get(null).toString());
        }
        ours.remove("STRUCT_LIMIT");
        ours.put("release", System.getProperty("weft.ucx.release"));
        ours.put("callback", Integer.toString(Library.load().callbackSize));
        assertThat(ours).containsExactlyEntriesOf(theirs);
    }

    @Test
    void signalHandlersMemoryFunctionsAndTheEnvironmentStayAsTheyWere() {
        assertThat(Resource.discover(Library.load(), (_, _) -> {})).isNotEmpty();
        assertThat(handlersAndHooks()).isEqualTo(BEFORE_LOADING);
    }

    private static List<String> handlersAndHooks() {
        List<String> state = new ArrayList<>();
        for (int signal = 1; signal < 32; signal++) {
            try (Scratch action = Arguments.struct()) {
                Downcalls.call(Libc.function("sigaction"), signal, 0, action.address());
                state.add("signal " + signal + " at " + Memory.getLong(action.address()));
            }
        }
        try (Scratch name = Arguments.string("UCX_ERROR_SIGNALS")) {
            state.add("variable at " + Downcalls.call(Libc.function("getenv"), name.address(), 0, 0));
        }
        for (String function : List.of("mmap", "munmap", "mremap", "madvise", "shmat", "brk")) {
            byte[] code = Memory.getBytes(Libc.function(function).address(), 16);
            state.add(function + " starts with " + HexFormat.of().formatHex(code));
        }
        return state;
    }
}
