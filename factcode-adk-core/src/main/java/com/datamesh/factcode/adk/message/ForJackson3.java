package com.datamesh.factcode.adk.message;

import java.io.StringWriter;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;

/** {@link ForJackson2} in Jackson 3's types. */
final class ForJackson3 {

  private ForJackson3() {}

  static final class Writer extends ValueSerializer<Object> {
    @Override
    public void serialize(Object value, JsonGenerator out, SerializationContext context) {
      try (JsonParser in =
          new JsonFactory().createParser(ObjectReadContext.empty(), MessageJson.writeAny(value))) {
        in.nextToken();
        out.copyCurrentStructureExact(in);
      }
    }
  }

  static final class Reader extends ValueDeserializer<Object> {
    private Class<?> type = Message.class;

    @Override
    public Reader createContextual(DeserializationContext context, BeanProperty property) {
      Reader typed = new Reader();
      typed.type = context.getContextualType().getRawClass();
      return typed;
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) {
      StringWriter json = new StringWriter();
      try (JsonGenerator out =
          new JsonFactory().createGenerator(ObjectWriteContext.empty(), json)) {
        out.copyCurrentStructureExact(in);
      }
      try {
        return MessageJson.read(json.toString(), type);
      } catch (IllegalArgumentException e) {
        return context.reportInputMismatch(type, "%s", e.getMessage());
      }
    }
  }
}
