package dev.weft.bench.contender;

import java.nio.file.Path;

/**
 * Where contenders run.
 *
 * @param checkout the folder that holds {@code bin/bench}
 * @param scratch an empty folder, for files such as each process's standard error
 */
public record Testbed(Path checkout, Path scratch, int clientProcessor, int serverProcessor) {}
