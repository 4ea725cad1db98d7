package dev.weft.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs a test of a {@link Rig} once for each transport and each way to connect. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(Setups.class)
@interface Conformance {
    /** The ways to connect that it applies to. */
    Setup.Way[] by() default {Setup.Way.LISTENER, Setup.Way.ADDRESS};

    /** Whether it needs two separate workers, which the transport {@code self} cannot connect. */
    boolean apart() default false;

    /** The only transports that it applies to, or none for all. */
    String[] only() default {};

    /** Settings for its contexts, as {@code NAME=value}. */
    String[] settings() default {};

    /** Alternative settings; the test runs once with each. */
    String[] variants() default {};
}
