package dev.weft.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.TypeVariable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The signatures that users of one package can reach, which the {@code api.txt} among its test resources pins. */
public record ApiListing(String module, String packageName) {
    private static final int VISIBLE = Modifier.PUBLIC | Modifier.PROTECTED;

    public void assertUnchanged() throws Exception {
        Path listing = Path.of("src/test/resources").resolve(folder()).resolve("api.txt");
        String command = "bin/check -- -pl " + module + " -am -Dtest=ApiTest -Dweft.regenerate";
        List<String> current = signatures();
        if (Boolean.getBoolean("weft.regenerate")) {
            Files.write(listing, current);
        }
        List<String> listed = Files.readAllLines(listing);

        assertThat(missing(listed, current))
                .withFailMessage(
                        "Programs built against a release need these, which were removed or changed."
                                + " Restore them, and add the new form beside the old:%n%s",
                        missing(listed, current))
                .isEmpty();
        assertThat(missing(current, listed))
                .withFailMessage(
                        "These are new, and once released must work for good:%n%s%nIf that is meant, run: %s",
                        missing(current, listed), command)
                .isEmpty();
    }

    private static String missing(List<String> wanted, List<String> present) {
        return wanted.stream().filter(line -> !present.contains(line)).collect(joining("\n"));
    }

    public List<Class<?>> types() throws IOException, ClassNotFoundException {
        List<Class<?>> types = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/main/java").resolve(folder()))) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.matches("\\w+\\.java")) {
                    addIfVisible(Class.forName(packageName + "." + name.replace(".java", "")), types);
                }
            }
        }
        return types;
    }

    private static void addIfVisible(Class<?> type, List<Class<?>> types) {
        if ((type.getModifiers() & VISIBLE) != 0) {
            types.add(type);
            for (Class<?> nested : type.getDeclaredClasses()) {
                addIfVisible(nested, types);
            }
        }
    }

    public List<String> signatures() throws Exception {
        List<String> lines = new ArrayList<>();
        for (Class<?> type : types()) {
            List<String> facts = new ArrayList<>();
            facts.add(type.toGenericString().replace(" " + type.getName(), "").replace("abstract ", ""));
            Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                    .filter(parent -> parent != Object.class)
                    .forEach(parent -> facts.add("is a " + parent.getTypeName()));
            for (Field field : type.getDeclaredFields()) {
                if (isUsable(field)) {
                    facts.add(describe(field));
                }
            }
            Stream.<Executable>concat(Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
                    .filter(ApiListing::isUsable)
                    .forEach(member -> facts.add(describe(member)));
            facts.forEach(fact -> lines.add(shorten(type.getName() + ": " + fact)));
        }
        return lines.stream().sorted().toList();
    }

    private Path folder() {
        return Path.of(packageName.replace('.', '/'));
    }

    private static boolean isUsable(Member member) {
        boolean extensible = !Modifier.isFinal(member.getDeclaringClass().getModifiers());
        return !member.isSynthetic() && (member.getModifiers() & (extensible ? VISIBLE : Modifier.PUBLIC)) != 0;
    }

    /** A primitive constant is compiled into its users, so its value counts too. */
    private static String describe(Field field) throws IllegalAccessException {
        return Modifier.toString(field.getModifiers()) + " " + field.getAnnotatedType() + " " + field.getName()
                + (field.getType().isPrimitive() ? " = " + field.get(null) : "");
    }

    /** Leaves out whether a method has a body, which no user of a sealed interface can tell. */
    private static String describe(Executable member) {
        String text = Modifier.toString(member.getModifiers() & (VISIBLE | Modifier.STATIC)) + " ";
        for (TypeVariable<?> variable : member.getTypeParameters()) {
            text += "<" + variable + " extends " + list(variable.getAnnotatedBounds()) + "> ";
        }
        text += member instanceof Method ? member.getAnnotatedReturnType() + " " + member.getName() : "new";
        text += "(" + list(member.getAnnotatedParameterTypes()) + (member.isVarArgs() ? "...)" : ")");
        AnnotatedType[] thrown = member.getAnnotatedExceptionTypes();
        return thrown.length == 0 ? text : text + " throws " + list(thrown);
    }

    private static String list(AnnotatedType[] types) {
        return Arrays.stream(types).map(AnnotatedType::toString).collect(joining(", "));
    }

    private static String shorten(String line) {
        return line.replaceAll("\\b(dev\\.weft|java\\.lang(\\.foreign)?|org\\.jspecify\\.annotations)\\.(?=[A-Z])", "")
                .replace("@Nullable()", "@Nullable");
    }
}
