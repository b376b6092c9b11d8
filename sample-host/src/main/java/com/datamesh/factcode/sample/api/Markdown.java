package com.datamesh.factcode.sample.api;

import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import org.springframework.web.util.HtmlUtils;

/**
 * Renders a model's Markdown as HTML that is safe to put in the page. A model may repeat what an
 * attacker wrote, so raw HTML stays text, no image is loaded, and a link must lead to a web
 * address.
 */
final class Markdown {

  private static final int MAX_NESTING = 20;
  private static final int MAX_TABLE_CELLS = 10_000;
  private static final Pattern WEB_ADDRESS = Pattern.compile("(?i)https?://.");

  private static final List<Extension> TABLES =
      List.of(TablesExtension.builder().maxCells(MAX_TABLE_CELLS).build());

  private static final Parser PARSER =
      Parser.builder()
          .extensions(TABLES)
          .maxOpenBlockParsers(MAX_NESTING)
          .maxInlineNesting(MAX_NESTING)
          .build();

  private static final HtmlRenderer RENDERER =
      HtmlRenderer.builder().extensions(TABLES).escapeHtml(true).softbreak("<br>").build();

  private Markdown() {}

  /** A text whose tables or whose HTML would be huge is shown as it was written. */
  static String toHtml(String markdown) {
    try {
      checkTableCells(markdown);
      Node document = PARSER.parse(markdown);
      document.accept(new ImageAndLinkFilter());
      LimitedWriter html = new LimitedWriter(10_000 + 20 * markdown.length());
      RENDERER.render(document, html);
      return html.toString();
    } catch (IllegalArgumentException tooLarge) {
      return "<pre>" + HtmlUtils.htmlEscape(markdown) + "</pre>";
    }
  }

  /**
   * The parser fills each short row up to the width of its table, and limits only one table at a
   * time. So this limits the cells of all tables together, before the parser creates them.
   */
  private static void checkTableCells(String markdown) {
    long cells = 0;
    int columns = 0;
    for (String line : markdown.lines().toList()) {
      boolean endsTable = line.chars().allMatch(c -> c == ' ' || c == '\t');
      columns = endsTable ? 0 : Math.max(columns, StringUtils.countOccurrencesOf(line, "|"));
      cells += columns;
    }
    Assert.isTrue(
        cells <= markdown.length(), "The tables have more cells than the text has characters");
  }

  /** A short text can use a long link thousands of times, so the size of the HTML needs a limit. */
  private static final class LimitedWriter extends StringWriter {
    private final int maxLength;

    LimitedWriter(int maxLength) {
      this.maxLength = maxLength;
    }

    @Override
    public void write(String text) {
      if (getBuffer().length() + text.length() > maxLength) {
        throw new IllegalArgumentException("The HTML is too large");
      }
      super.write(text);
    }
  }

  private static final class ImageAndLinkFilter extends AbstractVisitor {

    @Override
    public void visit(Image image) {
      visitChildren(image);
      replaceWithItsText(image);
    }

    @Override
    public void visit(Link link) {
      visitChildren(link);
      if (!WEB_ADDRESS.matcher(link.getDestination()).lookingAt()) {
        replaceWithItsText(link);
      }
    }

    private static void replaceWithItsText(Node node) {
      while (node.getFirstChild() != null) {
        node.insertBefore(node.getFirstChild());
      }
      node.unlink();
    }
  }
}
