/**
 * Tests of the public API that every transport must pass. A name that ends in an id, such as {@code _U3}, proves that
 * row of {@code docs/contracts.md}. {@link dev.weft.conformance.Setup} lists the system properties that choose the
 * transports.
 */
package dev.weft.conformance;
