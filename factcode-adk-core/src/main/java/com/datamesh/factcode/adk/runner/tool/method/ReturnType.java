package com.datamesh.factcode.adk.runner.tool.method;

import com.datamesh.factcode.adk.internal.json.ResultGuard;
import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.internal.json.ValueWriter;
import com.datamesh.factcode.adk.runner.tool.AsyncResults;
import com.fasterxml.jackson.annotation.JsonView;
import com.google.common.reflect.TypeToken;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Single;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** Writes the values of one method as its controller would. */
final class ReturnType {

  /** Types that only hold the value that is written. Spring's web module is optional. */
  private static final Set<String> HOLDERS =
      Set.of(
          CompletionStage.class.getName(),
          Single.class.getName(),
          Maybe.class.getName(),
          Optional.class.getName(),
          "org.springframework.http.HttpEntity");

  private static final Set<String> NO_VALUE =
      Set.of("void", Void.class.getName(), Completable.class.getName(), "kotlin.Unit");

  private ReturnType() {}

  /** Throws an {@link IllegalArgumentException} if the declared type cannot be written. */
  static ValueWriter createWriter(JavaMethod method, JsonMapper mapper) {
    JavaType declared = mapper.constructType(method.getReturnType());
    AsyncResults.requireSupported(declared.getRawClass());
    JavaType type = getValueType(declared);
    if (NO_VALUE.contains(type.getRawClass().getName())) {
      return (out, _) -> ValueMappers.writeWithDefault(out, Map.of());
    }
    ResultGuard.checkType(mapper, type);
    ObjectWriter writer =
        method
            .findAnnotation(JsonView.class)
            .filter(view -> view.value().length > 0)
            .map(view -> mapper.writerWithView(view.value()[0]))
            .orElseGet(mapper::writer);
    // The declared type of a collection or a map gives its elements their type ids.
    return (type.isContainerType() && !type.getContentType().isJavaLangObject()
            ? writer.forType(type)
            : writer)
        ::writeValue;
  }

  private static JavaType getValueType(JavaType type) {
    for (Class<?> supertype : TypeToken.of(type.getRawClass()).getTypes().rawTypes()) {
      if (HOLDERS.contains(supertype.getName())) {
        return getValueType(type.findSuperType(supertype).containedTypeOrUnknown(0));
      }
    }
    return type;
  }
}
