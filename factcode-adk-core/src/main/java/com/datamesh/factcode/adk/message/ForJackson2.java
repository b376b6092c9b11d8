package com.datamesh.factcode.adk.message;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import java.io.IOException;
import java.io.StringWriter;

/**
 * {@link ConversationJson} for Jackson 2. It copies tokens, so no setting drops a null or rounds a
 * number.
 */
final class ForJackson2 {

  private ForJackson2() {}

  static final class Writer extends JsonSerializer<Object> {
    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      try (JsonParser in = new JsonFactory().createParser(MessageJson.writeAny(value))) {
        in.nextToken();
        copy(in, out);
      }
    }
  }

  static final class Reader extends JsonDeserializer<Object> implements ContextualDeserializer {
    private Class<?> type = Message.class;

    @Override
    public Reader createContextual(DeserializationContext context, BeanProperty property) {
      Reader typed = new Reader();
      typed.type = context.getContextualType().getRawClass();
      return typed;
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) throws IOException {
      StringWriter json = new StringWriter();
      try (JsonGenerator out = new JsonFactory().createGenerator(json)) {
        copy(in, out);
      }
      try {
        return MessageJson.read(json.toString(), type);
      } catch (IllegalArgumentException e) {
        return context.reportInputMismatch(type, "%s", e.getMessage());
      }
    }
  }

  private static void copy(JsonParser in, JsonGenerator out) throws IOException {
    int depth = 0;
    do {
      depth += in.currentToken().isStructStart() ? 1 : in.currentToken().isStructEnd() ? -1 : 0;
      out.copyCurrentEventExact(in);
    } while (depth > 0 && in.nextToken() != null);
  }
}
