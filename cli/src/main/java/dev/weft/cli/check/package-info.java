/**
 * The {@code check} command. The leader chooses the trials and prints the report. Both ends run each trial's steps together,
 * and compare outcomes after every step over a control connection that no trial uses.
 */
@NullMarked
package dev.weft.cli.check;

import org.jspecify.annotations.NullMarked;
