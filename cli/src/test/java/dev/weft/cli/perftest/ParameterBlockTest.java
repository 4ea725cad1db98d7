package dev.weft.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ParameterBlockTest {
    private static final String UNUSUAL =
            "-t ucp_am_bw -s 3,5 -n 77 -w 11 -O 4 -H 9 -D iov,iov -i 64 -T 2 -M multi -E sleep -R 99.5 -e -U -C -y -I";

    @Test
    void putsFieldsWhereUcxHasThem() {
        ByteBuffer block = Control.littleEndian(ParameterBlock.encode(parse("-t tag_bw -s 3,5 -n 77 -e")));

        assertThat(block.capacity()).isEqualTo(584 + 16);
        assertThat(List.of(block.getInt(0), block.getInt(4), block.getInt(8), block.getInt(56), block.getInt(576)))
                .containsExactly(1, 7, 2, 0x880, 12);
        assertThat(List.of(block.getLong(72), block.getLong(120), block.getLong(584), block.getLong(592)))
                .containsExactly(2L, 77L, 3L, 5L);
    }

    @ParameterizedTest
    @ValueSource(strings = {UNUSUAL, "-t am_lat -m cuda", "--verify"})
    void carriesEveryOption(String options) {
        Parameters parameters = parse(options);
        assertThat(decode(ParameterBlock.encode(parameters.copy())))
                .usingRecursiveComparison()
                .isEqualTo(parameters);
    }

    @ParameterizedTest
    @ValueSource(ints = {40, 100, 400})
    void refusesABlockWithAnotherField(int offset) {
        byte[] block = ParameterBlock.encode(parse("-t tag_lat"));
        byte[] longer = Arrays.copyOf(block, block.length + 8);
        System.arraycopy(block, offset, longer, offset + 8, block.length - offset);

        assertThatThrownBy(() -> decode(longer)).hasMessageContaining("ucx_perftest 1.22");
    }

    static Parameters parse(String options) {
        Parameters parameters = new Parameters();
        new CommandLine(new TestOptions(parameters)).parseArgs(options.split(" ", -1));
        return parameters;
    }

    private static Parameters decode(byte[] bytes) {
        ByteBuffer source = ByteBuffer.wrap(bytes);
        return ParameterBlock.decode(length -> {
            byte[] part = new byte[length];
            source.get(part);
            return part;
        });
    }
}
