package com.datamesh.factcode.adk.internal.json;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.common.reflect.TypeToken;
import java.io.Writer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.PropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.std.ReferenceTypeSerializer;
import tools.jackson.databind.ser.std.StdContainerSerializer;
import tools.jackson.databind.ser.std.ToEmptyObjectSerializer;

/**
 * Keeps a mapper from calling the getters of a handle: an I/O resource, a future, or an object of a
 * web framework. Such getters return no data, and some of them open or truncate a file. A type with
 * a serializer of its own is not affected.
 */
@SuppressWarnings("serial")
public final class ResultGuard extends ValueSerializerModifier {
  private static final List<Class<?>> HANDLE_TYPES =
      List.of(
          AutoCloseable.class,
          Future.class,
          CompletionStage.class,
          Callable.class,
          Flow.Publisher.class);

  /** Prefixes of class names, because these libraries are optional. */
  private static final List<String> HANDLE_NAMES =
      List.of(
          "io.reactivex.",
          "io.smallrye.mutiny.",
          "jakarta.servlet.",
          "kotlinx.coroutines.",
          "org.reactivestreams.",
          "org.springframework.core.io.",
          "org.springframework.http.HttpEntity",
          "org.springframework.http.converter.",
          "org.springframework.web.context.",
          "org.springframework.web.reactive.",
          "org.springframework.web.servlet.");

  ResultGuard() {}

  /** Throws if the declared type shows that {@code mapper} would refuse a value of that type. */
  public static void checkType(JsonMapper mapper, JavaType type) {
    try (JsonGenerator generator = mapper.createGenerator(Writer.nullWriter())) {
      checkType((SerializationContext) generator.objectWriteContext(), type, new HashSet<>());
    }
  }

  private static void checkType(
      SerializationContext context, JavaType type, Set<JavaType> visited) {
    if (!visited.add(type)) {
      return;
    }
    ValueSerializer<?> serializer = context.findValueSerializer(type);
    RefusingSerializer.throwIfRefusing(serializer);
    if (type.hasContentType()) {
      checkType(context, type.getContentType(), visited);
    }
    for (PropertyWriter property : ImmutableList.copyOf(serializer.properties())) {
      if (property instanceof BeanPropertyWriter writer
          && writer.hasSerializer()
          && !isStandard(writer.getSerializer())) {
        RefusingSerializer.throwIfRefusing(writer.getSerializer());
      } else {
        checkType(context, property.getType(), visited);
      }
    }
  }

  private static boolean isStandard(ValueSerializer<?> serializer) {
    return serializer instanceof BeanSerializerBase
        || serializer instanceof StdContainerSerializer
        || serializer instanceof ReferenceTypeSerializer;
  }

  @Override
  public ValueSerializer<?> modifySerializer(
      SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
    if (!(serializer instanceof BeanSerializerBase
        || serializer instanceof ToEmptyObjectSerializer)) {
      return serializer;
    }
    Class<?> type = bean.getBeanClass();
    boolean opensStream =
        Streams.stream(serializer.properties())
            .anyMatch(property ->
                property instanceof BeanPropertyWriter writer
                    && !writer.hasSerializer()
                    && writer.getType().isTypeOrSubTypeOf(AutoCloseable.class)
                    && !writer.getType().isTypeOrSubTypeOf(BaseStream.class));
    return isHandle(type) || opensStream
        ? new RefusingSerializer(
            new UnsupportedTypeException(
                type,
                "is a resource, a stream or a future, or holds one. Return its data in a record"))
        : serializer;
  }

  private static boolean isHandle(Class<?> type) {
    return TypeToken.of(type).getTypes().rawTypes().stream()
        .anyMatch(supertype ->
            HANDLE_TYPES.contains(supertype)
                || HANDLE_NAMES.stream().anyMatch(supertype.getName()::startsWith));
  }

  /**
   * Throws only when a value is written, because Jackson also creates serializers that it never
   * uses.
   */
  static final class RefusingSerializer extends ValueSerializer<Object> {
    private final UnsupportedTypeException refusal;

    RefusingSerializer(UnsupportedTypeException refusal) {
      this.refusal = refusal;
    }

    static void throwIfRefusing(ValueSerializer<?> serializer) {
      if (serializer instanceof RefusingSerializer refusing) {
        throw refusing.refusal;
      }
    }

    @Override
    public void serialize(Object value, JsonGenerator out, SerializationContext context) {
      throw refusal;
    }

    @Override
    public void serializeWithType(
        Object value, JsonGenerator out, SerializationContext context, TypeSerializer typeIds) {
      throw refusal;
    }
  }
}
