package com.datamesh.factcode.sample.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import java.lang.management.ManagementFactory;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Rendering takes memory in proportion to the text. */
class MarkdownTest {
  static Stream<Named<String>> extremeTexts() {
    String wideTable = "|a".repeat(99) + "\n" + "|-".repeat(99) + "\na".repeat(99) + "\n\n";
    return Stream.of(
        named("many wide tables", wideTable.replace("\na", "\na|").repeat(250)),
        named(
            "wide tables in a quotation",
            wideTable
                .replace("\na", "\na|")
                .lines()
                .map(line -> ">" + line + "\n")
                .collect(Collectors.joining())
                .repeat(200)),
        named(
            "a long link, often used",
            "[a]".repeat(35_000).replace("]", "] ")
                + "\n\n[a]: https://example.com/"
                + "a".repeat(50_000)),
        named(
            "a long image, often used",
            "![a] ".repeat(25_000) + "\n\n[a]: https://example.com/" + "a".repeat(50_000)));
  }

  @ParameterizedTest
  @MethodSource("extremeTexts")
  void extremeTextAllocatesLittle(String markdown) {
    var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();

    String html = Markdown.toHtml(markdown);

    assertThat(thread.getCurrentThreadAllocatedBytes() - before)
        .isLessThan(1000L * markdown.length());
    assertThat(html).isNotEmpty();
  }

  @Test
  void manyOrdinaryTablesAreRendered() {
    assertThat(
            Markdown.toHtml("|Id|State|Note|\n|-|-|-|\n|P-1|on|\n\n".repeat(1000))
                .split("<table>", -1))
        .hasSize(1001);
  }
}
