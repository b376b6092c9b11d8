package com.datamesh.factcode.adk.gateway.internal.api;

import com.datamesh.factcode.adk.gateway.internal.schema.PortableSchema;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.common.base.Ascii;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Declares tools with names and schemas in the form that strict providers demand. */
final class ToolDeclarations {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_-]{0,63}");

  private ToolDeclarations() {}

  /** The tools are sorted by name, so that their order in the context cannot spoil a cache. */
  static List<Map<String, Object>> of(List<ToolDefinition> tools, String schemaMember) {
    return tools.stream()
        .sorted(Comparator.comparing(ToolDefinition::name))
        .map(tool -> declaration(tool, schemaMember))
        .toList();
  }

  static String wireName(String name) {
    if (NAME.matcher(name).matches()) {
      return name;
    }
    String allowed = name.replaceAll("[^A-Za-z0-9_-]", "_").replaceFirst("^[0-9-]", "tool_$0");
    return Ascii.truncate(allowed, 55, "") + "_" + Integer.toHexString(name.hashCode());
  }

  private static Map<String, Object> declaration(ToolDefinition tool, String schemaMember) {
    return Members.nonNull(
        "name",
        wireName(tool.name()),
        "description",
        tool.description().isBlank() ? null : tool.description(),
        schemaMember,
        PortableSchema.of(tool.parameters()));
  }
}
