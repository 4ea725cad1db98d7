package dev.weft.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;

/**
 * Puts two implementations behind the current API types, so that one test can hold an end on each.
 *
 * <ul>
 *   <li>Release 1's {@code dev.weft.internal} and its tests are loaded with that package renamed.
 *   <li>The current classes are loaded without their {@code permits} lists.
 *   <li>Release 1's test rig opens its contexts through {@link MixedEnds}, and its tests read endpoints through it.
 * </ul>
 */
final class TwoReleasesLoader extends SecureClassLoader {
    /**
     * The new name of release 1's internal package. It is as long as the name that it replaces, so a class file stays
     * valid when its bytes are replaced.
     */
    static final String RELOCATED = "dev.weft.release1";

    static final String SUITE = "dev.weft.conformance";

    private static final String INTERNAL = "dev.weft.internal";

    private final Path classes;
    private final Path tests;

    /** Takes the folder in which release 1 was built. */
    TwoReleasesLoader(Path release) {
        super("two releases", TwoReleasesLoader.class.getClassLoader());
        classes = release.resolve("core/target/classes");
        tests = release.resolve("core/target/test-classes");
    }

    Path suiteFolder() {
        return tests.resolve(SUITE.replace('.', '/'));
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.weft.")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String file = name.replace(RELOCATED, INTERNAL).replace('.', '/') + ".class";
        try {
            if (!name.startsWith(INTERNAL) && Files.exists(tests.resolve(file))) {
                return defineReleased(name, tests.resolve(file));
            }
            return name.startsWith(RELOCATED) ? defineReleased(name, classes.resolve(file)) : defineCurrent(name, file);
        } catch (IOException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }

    private Class<?> defineReleased(String name, Path file) throws IOException {
        byte[] bytes = Files.readString(file, StandardCharsets.ISO_8859_1)
                .replace(INTERNAL, RELOCATED)
                .replace(INTERNAL.replace('.', '/'), RELOCATED.replace('.', '/'))
                .getBytes(StandardCharsets.ISO_8859_1);
        if (name.equals(SUITE + ".Rig")) {
            bytes = openingMixedEnds(bytes);
        } else if (name.startsWith(SUITE)) {
            bytes = ignoringSenders(bytes);
        }
        return define(name, bytes, file.toUri().toURL());
    }

    private Class<?> defineCurrent(String name, String file) throws IOException, ClassNotFoundException {
        URL source = getParent().getResource(file);
        if (source == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream bytes = source.openStream()) {
            ClassTransform unsealing = ClassTransform.dropping(PermittedSubclassesAttribute.class::isInstance);
            return define(name, transform(bytes.readAllBytes(), unsealing), source);
        }
    }

    private Class<?> define(String name, byte[] bytes, URL source) {
        return defineClass(name, bytes, 0, bytes.length, new CodeSource(source, (CodeSigner[]) null));
    }

    private static byte[] openingMixedEnds(byte[] rig) {
        return transform(rig, ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof InvokeInstruction call
                    && call.owner().asInternalName().equals("dev/weft/Context")
                    && call.name().equalsString("open")) {
                code.invokestatic(ClassDesc.of(MixedEnds.class.getName()), "open", call.typeSymbol());
            } else {
                code.with(element);
            }
        }));
    }

    private static byte[] ignoringSenders(byte[] test) {
        return transform(test, ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof InvokeDynamicInstruction call) {
                ConstantDesc[] arguments = call.bootstrapArgs().stream()
                        .map(TwoReleasesLoader::ignoringSender)
                        .toArray(ConstantDesc[]::new);
                code.invokedynamic(DynamicCallSiteDesc.of(
                        call.bootstrapMethod(), call.name().stringValue(), call.typeSymbol(), arguments));
            } else {
                code.with(element);
            }
        }));
    }

    private static ConstantDesc ignoringSender(ConstantDesc argument) {
        return argument instanceof DirectMethodHandleDesc method
                        && method.owner().equals(ClassDesc.of("dev.weft.Completion"))
                        && method.methodName().equals("endpoint")
                ? MethodHandleDesc.ofMethod(
                        DirectMethodHandleDesc.Kind.STATIC,
                        ClassDesc.of(MixedEnds.class.getName()),
                        "endpoint",
                        method.invocationType())
                : argument;
    }

    private static byte[] transform(byte[] bytes, ClassTransform transform) {
        return ClassFile.of().transformClass(ClassFile.of().parse(bytes), transform);
    }
}
