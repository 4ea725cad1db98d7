/** The transport between Weft processes on one host. */
@NullMarked
package dev.weft.internal.transport.mailbox;

import org.jspecify.annotations.NullMarked;
