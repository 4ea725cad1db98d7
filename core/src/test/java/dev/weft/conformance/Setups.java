package dev.weft.conformance;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Turns a {@link Conformance} annotation into the runs of its test. */
final class Setups implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
        return Setup.isNarrowed() || Setup.PORTABLE;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        Conformance test = context.getRequiredTestMethod().getAnnotation(Conformance.class);
        boolean oneWay = Setup.ONE_WAY || (Setup.BRIEF && !Repeats.CONNECTING.contains(context.getRequiredTestClass()));
        List<Setup> setups = new ArrayList<>();
        for (String transport : Setup.transports()) {
            List<String> only = List.of(test.only());
            boolean chosen = only.isEmpty()
                    || only.contains(transport)
                    || (transport.equals(Setup.CROSS_MEMORY) && only.contains(Setup.MAILBOX));
            if (!chosen
                    || (Setup.BRIEF
                            && Setup.isVariant(transport)
                            && !only.contains(transport)
                            && !only.equals(List.of(Setup.MAILBOX)))
                    || (test.apart() && transport.equals(Setup.SELF))) {
                continue;
            }
            for (Setup.Way way : oneWay ? new Setup.Way[] {test.by()[0]} : test.by()) {
                Setup setup = new Setup(transport, way, List.of(test.settings()));
                if (test.variants().length == 0) {
                    setups.add(setup);
                }
                for (String variant : test.variants()) {
                    setups.add(setup.with(variant));
                }
            }
        }
        Stream<Setup> secured = setups.stream()
                .filter(setup -> Repeats.CHOSEN.secures(context.getRequiredTestClass(), setup.transport()))
                .map(setup -> setup.with(Setup.SECRET));
        Stream<Setup> resuming = setups.stream()
                .filter(setup -> Repeats.CHOSEN.resumes(context.getRequiredTestClass(), setup.transport()))
                .map(setup -> setup.with(Setup.RESUMING));
        return Stream.concat(
                        Repeats.CHOSEN == Repeats.ONLY ? Stream.empty() : setups.stream(),
                        Stream.concat(secured, resuming))
                .map(Run::new);
    }

    private record Run(Setup setup) implements TestTemplateInvocationContext, BeforeEachCallback {
        @Override
        public String getDisplayName(int invocationIndex) {
            return setup.toString();
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public void beforeEach(ExtensionContext context) {
            Rig rig = (Rig) context.getRequiredTestInstance();
            rig.chooseAdapter(context.getRequiredTestMethod().getName());
            rig.open(setup);
        }
    }
}
