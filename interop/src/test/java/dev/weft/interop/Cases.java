package dev.weft.interop;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a test once for each {@link Setup} of a group. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Tag("extended")
@ParameterizedTest
@ArgumentsSource(Cases.Provider.class)
@interface Cases {
    Group value();

    /** Each has both releases. */
    enum Group {
        /** All four ways, in both error modes. */
        ALL,
        /** All four ways, two in each error mode. */
        SOME,
        BY_LISTENER,
        BY_ADDRESS,
        IN_PEER_MODE,
        /** Both error modes, for a test that connects in its own way. */
        EACH_MODE;

        boolean has(Setup setup) {
            Setup.Way way = setup.way();
            return switch (this) {
                case ALL -> true;
                case SOME -> setup.peerMode() == (way == Setup.Way.WEFT_LISTENS || way == Setup.Way.WEFT_FIRST);
                case BY_LISTENER -> way.byListener();
                case BY_ADDRESS -> !way.byListener();
                case IN_PEER_MODE -> setup.peerMode();
                case EACH_MODE -> way == Setup.Way.WEFT_LISTENS;
            };
        }
    }

    final class Provider extends AnnotationBasedArgumentsProvider<Cases> {
        @Override
        protected Stream<Arguments> provideArguments(
                ParameterDeclarations parameters, ExtensionContext context, Cases cases) {
            return Setup.all().filter(cases.value()::has).map(Arguments::of);
        }
    }
}
