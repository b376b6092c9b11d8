package com.datamesh.factcode.adk.runner.tool.method;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.google.adk.tools.Annotations.Schema;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import com.google.common.reflect.TypeToken;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A method of a host's object. The signature is read from the host's own classes, because a proxy
 * has neither annotations nor generic types. The call goes through the proxy.
 */
public final class JavaMethod {
  private final @Nullable Object bean;
  private final Method called;
  private final TypeToken<?> owner;

  /** The method as the owner declares or inherits it, and then the methods that it overrides. */
  private final List<Method> declarations = new ArrayList<>();

  /** The declaration whose parameter names the model gets. */
  private final Method naming;

  private final boolean usesAdkNames;

  /**
   * Reads a method.
   *
   * @param bean null if the method is static
   * @param owner the bean's class behind any proxy
   * @param declared the declaration that the host has offered, in the owner or in a supertype
   * @param called the same method in a form that can be called on the bean
   * @param usesAdkNames whether ADK's {@code @Schema} can rename a parameter
   */
  public JavaMethod(
      @Nullable Object bean, Class<?> owner, Method declared, Method called, boolean usesAdkNames) {
    this.usesAdkNames = usesAdkNames;
    checkArgument(called.trySetAccessible(), "Its method is in a module that is not open.");
    checkArgument(
        bean == null || !isClassProxy(bean.getClass()) || canBeIntercepted(called),
        "It is private or final, so its bean's proxy cannot intercept it.");
    this.bean = bean;
    this.called = called;
    this.owner = TypeToken.of(owner);
    for (Class<?> type : this.owner.getTypes().rawTypes()) {
      for (Method method : type.getDeclaredMethods()) {
        if (!method.isBridge()
            && method.getName().equals(declared.getName())
            && (rawParameterTypes(method).equals(rawParameterTypes(declared))
                || Arrays.equals(method.getParameterTypes(), declared.getParameterTypes()))) {
          declarations.add(method);
        }
      }
    }
    checkArgument(!declarations.isEmpty(), "Its method is a bridge method. Pass the real Method.");
    declarations.sort(Comparator.comparing(method -> method.getDeclaringClass().isInterface()));
    boolean hasNames = Stream.of(declared.getParameters()).allMatch(Parameter::isNamePresent);
    naming = hasNames ? declared : declared();
  }

  /** For a method that another library has chosen, perhaps on the class of a proxy. */
  public static JavaMethod of(@Nullable Object bean, Method method, boolean usesAdkNames) {
    checkArgument(
        !Proxy.isProxyClass(method.getDeclaringClass()),
        "Its method is that of a JDK proxy, which has no annotations. Use ToolboxFactory, or pass the interface's Method.");
    Class<?> owner =
        bean == null || Proxy.isProxyClass(bean.getClass())
            ? method.getDeclaringClass()
            : bean.getClass();
    return new JavaMethod(
        bean,
        isClassProxy(owner) ? requireNonNull(owner.getSuperclass()) : owner,
        method,
        method,
        usesAdkNames);
  }

  private static boolean isClassProxy(Class<?> type) {
    return type.getName().contains("CGLIB$$");
  }

  /** A proxy's own copy of a method is final, but it does intercept. */
  private static boolean canBeIntercepted(Method method) {
    int modifiers = method.getModifiers();
    return Modifier.isStatic(modifiers)
        || isClassProxy(method.getDeclaringClass())
        || !(Modifier.isPrivate(modifiers) || Modifier.isFinal(modifiers));
  }

  /** Returns the name in ADK's {@code @Schema}, or else the name of the method. */
  public String getAdkName() {
    return findAnnotation(Schema.class)
        .map(Schema::name)
        .filter(name -> !name.isEmpty())
        .orElse(called.getName());
  }

  public String getAdkDescription() {
    return findAnnotation(Schema.class).map(Schema::description).orElse("");
  }

  /** Returns the declaration that is nearest to the owner. */
  public Method declared() {
    return declarations.getFirst();
  }

  MethodSupport createSupport(ToolEnvironment environment) {
    return environment.createSupport(
        Modifier.isStatic(called.getModifiers()) ? null : bean, declared(), owner.getRawType());
  }

  Type getReturnType() {
    return owner.resolveType(declared().getGenericReturnType()).getType();
  }

  /**
   * Returns the first annotation of this type among the declarations, also as a meta-annotation.
   */
  <A extends Annotation> Optional<A> findAnnotation(Class<A> type) {
    Traverser<Annotation> withMetaAnnotations =
        Traverser.forGraph(annotation -> List.of(annotation.annotationType().getAnnotations()));
    return declarations.stream()
        .flatMap(method ->
            Streams.stream(withMetaAnnotations.breadthFirst(List.of(method.getAnnotations()))))
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  /** Returns the parameters with resolved types, and with the annotations of every declaration. */
  List<JavaParameter> getParameters() {
    List<JavaParameter> parameters = new ArrayList<>();
    for (int i = 0; i < called.getParameterCount(); i++) {
      List<Parameter> sameParameter = new ArrayList<>(List.of(naming.getParameters()[i]));
      for (Method method : declarations) {
        sameParameter.add(method.getParameters()[i]);
      }
      Type type = owner.resolveType(declared().getGenericParameterTypes()[i]).getType();
      parameters.add(JavaParameter.of(sameParameter, type, usesAdkNames));
    }
    return parameters;
  }

  @Nullable Object invoke(MethodSupport support, @Nullable Object[] arguments) throws Throwable {
    try {
      return support.invoke(called, bean, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private List<?> rawParameterTypes(Method method) {
    return Stream.of(method.getGenericParameterTypes())
        .map(type -> owner.resolveType(type).getRawType())
        .toList();
  }
}
