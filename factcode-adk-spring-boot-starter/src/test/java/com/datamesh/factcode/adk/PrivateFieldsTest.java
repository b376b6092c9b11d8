package com.datamesh.factcode.adk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Each non-public member of another library that we read is listed in the manual, and still exists.
 */
class PrivateFieldsTest {
  private static final Pattern ROW = Pattern.compile("\\| `([a-z.]+\\.\\w+)` \\| (`.*?`) \\|");
  private static final Pattern NAME = Pattern.compile("`(\\w+)`");
  private static final Pattern READ =
      Pattern.compile("\\b(?:read\\(\\w+\\.class, |field\\((?:callback, )?)\"(\\w+)\"");

  @Test
  void listedFieldsExistAndAreAllThatTheSourceReads() throws Exception {
    Set<String> listed = new HashSet<>();
    for (MatchResult row :
        ROW.matcher(Files.readString(Path.of("../docs/development.md"))).results().toList()) {
      for (MatchResult name : NAME.matcher(row.group(2)).results().toList()) {
        listed.add(name.group(1));
        // Older versions of ADK lack this field. AdkMcpTest reads it on the others.
        if (!name.group(1).equals("callToolResultMapper")) {
          assertThat(Class.forName(row.group(1))).hasDeclaredFields(name.group(1));
        }
      }
    }

    Set<String> read = new HashSet<>();
    for (String module : List.of("factcode-adk-core", "factcode-adk-spring-boot-starter")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          READ.matcher(Files.readString(file)).results().forEach(match -> read.add(match.group(1)));
        }
      }
    }
    assertThat(read).isNotEmpty().isEqualTo(listed);
  }
}
