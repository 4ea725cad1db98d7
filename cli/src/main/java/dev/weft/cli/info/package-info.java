/** ucx_info's counterpart: what this process could use, and how it would. */
@NullMarked
package dev.weft.cli.info;

import org.jspecify.annotations.NullMarked;
