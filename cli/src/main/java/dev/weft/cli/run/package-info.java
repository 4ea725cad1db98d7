/**
 * Starts ranks on this machine. A {@code Launcher} gives each its {@code RankEnvironment}, passes its output on through a
 * {@code LineRelay}, and in the end stops all of its {@code Descendants}.
 */
@NullMarked
package dev.weft.cli.run;

import org.jspecify.annotations.NullMarked;
