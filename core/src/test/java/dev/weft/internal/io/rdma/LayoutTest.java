package dev.weft.internal.io.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.os.VerbsLayout;
import dev.weft.testing.Commands;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("extended")
class LayoutTest {
    @Test
    void everyConstantIsWhatTheHeadersSay(@TempDir Path folder) throws Exception {
        String source = Path.of(getClass().getResource("layout.c").toURI()).toString();
        String program = folder.resolve("layout").toString();
        Commands.run(List.of("cc", "-Wall", "-Werror", source, "-o", program));
        List<String> ours = new ArrayList<>();
        ours.add("MTU_4096 " + DeviceAddress.MTU_4096);
        for (Class<?> layout : List.of(VerbsLayout.class, WorkLayout.class, MemoryRegion.class)) {
            for (Field constant : layout.getFields()) {
                ours.add(constant.getName() + " " + constant.getInt(null));
            }
        }
        assertThat(ours)
                .containsExactlyInAnyOrderElementsOf(
                        Commands.run(List.of(program)).lines().toList());
    }
}
