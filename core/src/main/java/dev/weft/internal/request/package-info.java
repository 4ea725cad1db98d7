/** What a user sees of an operation: its request, and the callbacks, queues and counters that report it. */
@NullMarked
package dev.weft.internal.request;

import org.jspecify.annotations.NullMarked;
