package com.datamesh.factcode.adk.internal.json;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.io.Writer;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonGeneratorDelegate;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The Jackson 3 mappers that describe, bind and write a host's objects. */
public final class ValueMappers {

  private static volatile WeakReference<@Nullable JsonMapper> current = new WeakReference<>(null);

  /**
   * Keeps the default mapper alive, because a new one needs milliseconds to learn each type. A
   * mapper keeps the class loader of every type that it has met. So this is cleared when the mapper
   * meets a type that could be unloaded before this library is.
   */
  @SuppressWarnings("UnusedVariable") // It only has to be a strong reference.
  private static volatile @Nullable JsonMapper keptAlive;

  private ValueMappers() {}

  /**
   * Returns a compact, guarded copy of the application's mapper. It converts no argument's type.
   */
  public static JsonMapper copyOf(JsonMapper application) {
    return buildGuarded(application.rebuild());
  }

  /** Returns the mapper for a host without one. It keeps numbers and offsets exact. */
  public static JsonMapper getDefault() {
    JsonMapper mapper = current.get();
    return mapper != null ? mapper : replaceDefault();
  }

  public static void writeWithDefault(Writer out, @Nullable Object value) {
    getDefault().writeValue(out, value);
  }

  private static synchronized JsonMapper replaceDefault() {
    JsonMapper mapper = current.get();
    if (mapper == null) {
      mapper = createDefault();
      keptAlive = mapper;
      current = new WeakReference<>(mapper);
    }
    return mapper;
  }

  private static JsonMapper createDefault() {
    JsonFactory factory =
        JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamWriteConstraints(
                StreamWriteConstraints.builder().maxNestingDepth(JsonValues.MAX_DEPTH).build())
            .enable(StreamWriteFeature.STRICT_DUPLICATE_DETECTION)
            .addDecorator((_, generator) -> new FiniteNumbers(generator))
            .build();
    return buildGuarded(
        JsonMapper.builder(factory)
            .annotationIntrospector(new ClassLoaderWatcher())
            .findAndAddModules()
            .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .disable(
                EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY));
  }

  private static JsonMapper buildGuarded(JsonMapper.Builder builder) {
    return builder
        .annotationIntrospector(
            AnnotationIntrospectorPair.create(
                new Jackson2Guard(), builder.annotationIntrospector()))
        .addModule(new SimpleModule("factcode-adk").setSerializerModifier(new ResultGuard()))
        .disable(SerializationFeature.INDENT_OUTPUT)
        .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
        .disable(
            DeserializationFeature.ACCEPT_FLOAT_AS_INT, DeserializationFeature.UNWRAP_ROOT_VALUE)
        .build();
  }

  private static boolean outlivesLibrary(Class<?> type) {
    ClassLoader loader = ValueMappers.class.getClassLoader();
    while (loader != null && !loader.equals(type.getClassLoader())) {
      loader = loader.getParent();
    }
    return Objects.equals(loader, type.getClassLoader());
  }

  /** Jackson asks this class once about each type that it reads or writes. */
  @SuppressWarnings("serial")
  private static final class ClassLoaderWatcher extends JacksonAnnotationIntrospector {
    @Override
    public JsonFormat.Value findFormat(MapperConfig<?> config, Annotated annotated) {
      if (!outlivesLibrary(annotated.getRawType())) {
        keptAlive = null;
      }
      return super.findFormat(config, annotated);
    }
  }

  /** Jackson would write NaN and infinity as strings. */
  private static final class FiniteNumbers extends JsonGeneratorDelegate {
    FiniteNumbers(JsonGenerator generator) {
      super(generator, false);
    }

    @Override
    public JsonGenerator writeNumber(double number) {
      checkArgument(Double.isFinite(number), "%s is not a JSON number", number);
      return super.writeNumber(number);
    }

    @Override
    public JsonGenerator writeNumber(float number) {
      checkArgument(Float.isFinite(number), "%s is not a JSON number", number);
      return super.writeNumber(number);
    }

    @Override
    public JsonGenerator writeArray(double[] numbers, int offset, int length) {
      writeStartArray();
      Arrays.stream(numbers, offset, offset + length).forEach(this::writeNumber);
      return writeEndArray();
    }
  }
}
