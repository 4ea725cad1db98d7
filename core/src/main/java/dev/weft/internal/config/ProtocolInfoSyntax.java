package dev.weft.internal.config;

import java.util.List;

/**
 * The syntax of {@code UCX_PROTO_INFO}. Native UCX treats any text but a boolean as a glob that selects the tables to
 * print.
 */
final class ProtocolInfoSyntax implements Syntax<Boolean> {
    private final Choice<Boolean> words = Choice.yesOrNo().means(true, "used").means(false, "auto", "");

    @Override
    public Boolean parse(String text, List<String> warnings) {
        try {
            return words.parse(text, warnings);
        } catch (IllegalArgumentException noWord) {
            boolean glob = text.contains("*") || text.contains("?") || text.contains("[");
            warnings.add(
                    glob
                            ? "A pattern counts as y, because Weft logs all of an endpoint's protocols together."
                            : noWord.getMessage() + " It counts as n.");
            return glob;
        }
    }

    @Override
    public String describe() {
        return words.describe();
    }
}
