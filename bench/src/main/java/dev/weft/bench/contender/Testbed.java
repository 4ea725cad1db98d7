package dev.weft.bench.contender;

import java.nio.file.Path;

/**
 * Where contenders run.
 *
 * @param checkout the folder that holds {@code bin/bench}
 * @param logs the folder for each process's standard error
 */
public record Testbed(Path checkout, Path logs, int clientProcessor, int serverProcessor) {}
